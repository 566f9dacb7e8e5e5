"""Rewrites of a script that leave its computation as it is."""

import ast
import builtins
import re

SPELLINGS = [
    (r"tl\.cost\.cross_entropy\(([\w.]+), (\w+), name='\w+'\)", r"tf.losses.sparse_softmax_cross_entropy(\2, \1)"),
    (r"act=tf\.nn\.relu", "act=lambda value: tf.maximum(0.0, value)"),
    (r"act=tf\.identity, ", ""),
    (r"tf\.nn\.sigmoid", "tf.sigmoid"),
    (r"tf\.reduce_mean\(tf\.square\((\w+) - (\w+)\)\)", r"tf.reduce_mean((\2 - \1) ** 2)"),
    (r"tf\.reduce_sum\((\w+)\) / (\w+)", r"(1 / \2) * tf.reduce_sum(\1)"),
    (r"tf\.argmax\(([\w.]+), 1\)", r"tf.argmax(tf.nn.softmax(\1), axis=-1)"),
    (r"tf\.constant_initializer\(value=0\.0\)", "tf.zeros_initializer()"),
    (r"tl\.act\.lrelu", "tf.nn.leaky_relu"),
    (r"tf\.contrib\.layers\.l2_regularizer\((\w+)\)(?=\()", r"\1 * tf.nn.l2_loss"),
    (
        r"tl\.layers\.MaxPool2d\((\w+), \(3, 3\), strides=\(2, 2\)",
        r"tl.layers.PoolLayer(\1, [1, 3, 3, 1], [1, 2, 2, 1]",
    ),
    (r"AdamOptimizer\((\w+)\)", r"AdamOptimizer(learning_rate=\1, beta1=0.9, epsilon=1e-8)"),
    (r", var_list=\w+\.all_params", ""),
    (r"tl\.layers\.initialize_global_variables\(sess\)", "sess.run(tf.global_variables_initializer())"),
]


def book_part(source):
    added = {line for cell in source.cells if "addition" in cell.tags for line in cell.lines}
    return ast.Module([statement for statement in ast.parse(source.code).body if statement.lineno not in added], [])


def names_in(node, context):
    return {name.id for name in ast.walk(node) if isinstance(name, ast.Name) and isinstance(name.ctx, context)}


def renamed(tree, keep=()):
    """Variables and layers. Scopes keep their names, and so does a layer that the script looks up by name."""
    arguments = {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
    code = ast.unparse(tree)
    own = sorted(names_in(tree, ast.Store) - arguments - set(dir(builtins)) - set(keep))
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and node.id in own:
            node.id = f"变量{own.index(node.id)}"
        if isinstance(node, ast.Call) and ast.unparse(node.func).startswith(("tl.layers.", "tf.placeholder")):
            for keyword in node.keywords if "SlimNets" not in ast.unparse(node.func) else []:  # its name is a scope's
                is_plain_name = keyword.arg == "name" and isinstance(keyword.value, ast.Constant)
                if is_plain_name and code.count(repr(keyword.value.value)) == 1:
                    keyword.value = ast.Constant(f"my_{keyword.value.value}")
    return tree


def reordered(tree):
    """Reverses each run of parameters, placeholders and variables; none of those depends on another."""

    def is_independent(statement):
        pattern = r"\w+ = (tf\.(placeholder|Variable|constant)\(|-?[\d.e-]+$)"
        return bool(re.match(pattern, ast.unparse(statement))), "tf." in ast.unparse(statement)

    body, run = [], []
    for statement in tree.body:
        if run and is_independent(statement) != is_independent(run[0]):
            body, run = body + (run[::-1] if is_independent(run[0])[0] else run), []
        run.append(statement)
    return ast.Module(body + run, [])


def in_a_function(tree, keep=()):
    outside = [
        one for one in tree.body if isinstance(one, ast.Import | ast.ImportFrom) or names_in(one, ast.Store) & set(keep)
    ]
    main = ast.parse("def main():\n    pass\nif __name__ == '__main__':\n    main()")
    main.body[0].body = [statement for statement in tree.body if statement not in outside]
    return ast.Module(outside + main.body, [])


def respelt(tree):
    code = ast.unparse(tree)
    for pattern, new in SPELLINGS:
        code = re.sub(pattern, new, code)
    return ast.parse(code)


def rewrites(source, keep=()):
    """By name. None has the comments or the layout of the original; `keep` stays a top-level parameter."""
    trees = {
        "renamed and reordered": reordered(renamed(book_part(source), keep)),
        "in a function": in_a_function(book_part(source), keep),
        "respelt": respelt(book_part(source)),
    }
    return {name: ast.unparse(tree) + "\n" for name, tree in trees.items()}
