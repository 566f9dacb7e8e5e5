"""Makes every one-slip mutant of a script, by rules that know nothing of any listing."""

import ast
import itertools
import re
from typing import NamedTuple

# These say how long a run is or what it prints, which diff reports as notes, or how many processes share it.
NOT_COMPUTATION = re.compile(
    r"n_\w*epoch|n_pictures|n_steps|num_steps|n_counts|\w+_freq|print_interval|n_workers|n_servers"
)
NOT_THE_MODEL = ("tl.visualize", "tl.files.save", "tl.nlp.save")
REPLACEMENTS = [
    ("activation", r"tf\.nn\.relu\b", "tf.nn.tanh"),
    ("activation", r"tf\.nn\.(sigmoid|tanh)\b", "tf.nn.relu"),
    ("activation", r"act=tf\.identity", "act=tf.nn.sigmoid"),
    ("activation", r"act=tf\.nn\.\w+", "act=tf.identity"),
    ("reduction", r"reduce_mean", "reduce_sum"),
    ("reduction", r"reduce_sum", "reduce_mean"),
    ("optimizer", r"train\.AdamOptimizer(?=\([\w.]+\))", "train.RMSPropOptimizer"),
    ("optimizer", r"train\.(GradientDescent|Momentum)Optimizer", "train.AdamOptimizer"),
    ("optimizer", r'(?<=^optimizer = )"adagrad"', '"ftrl"'),
    ("padding", r"SAME", "VALID"),
    ("dropout in evaluation", r"tl\.utils\.dict_to_one", "dict"),
    ("dropout in evaluation", r"is_train=False", "is_train=True"),
    ("softmax twice", r"act=tf\.identity(?=, name=.output)", "act=tf.nn.softmax"),
    ("softmax twice", r"(?<=cost\.cross_entropy\()[\w.]+", r"tf.nn.softmax(\g<0>)"),
    ("evaluation", r"(?<=[( ])X_test, y_test(?![\w, ]*= tl\.files)", "X_train, y_train"),
    ("evaluation", r"(?<=evaluate\()X_val, y_val", "X_train, y_train"),
    ("evaluation", r"(?<=X_test, )y_test(?![\w, ]*= tl\.files)", "y_train[: len(X_test)]"),
    ("evaluation", r"(?<=, )(valid|test)_data(?=, \[)", "train_data"),
    ("evaluation", r"(?<=tf\.equal\()tf\.argmax\([\w.]+, 1\)(?=, (\w+)\))", r"\1"),
    ("evaluation", r"(?<=tf\.equal\()tf\.argmax", "tf.argmin"),
]


class Mutant(NamedTuple):
    kind: str
    code: str
    lines: set[int]  # naming any of these is right
    at: tuple[int, int]  # the line and column of the change


def mutants(source):
    lines = source.code.split("\n")
    tree = ast.parse(source.code)
    added = {line for cell in source.cells if "addition" in cell.tags for line in cell.lines}
    found = [*changed_numbers(tree, lines), *replacements(tree, lines), *moved_layers(tree, lines)]
    return [mutant for mutant in found if not mutant.lines & added]


def edited(lines, number, start, end, new):
    line = lines[number - 1].encode()  # columns count bytes
    return "\n".join([*lines[: number - 1], (line[:start] + new.encode() + line[end:]).decode(), *lines[number:]])


def changed_numbers(tree, lines):
    """Every number in a top-level parameter, or in a call of TensorFlow or TensorLayer."""
    parameters = [
        statement.value
        for statement in tree.body
        if isinstance(statement, ast.Assign)
        and len(statement.targets) == 1
        and isinstance(statement.value, ast.Constant | ast.UnaryOp)
        and not NOT_COMPUTATION.fullmatch(ast.unparse(statement.targets[0]))
    ]
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call) and re.match(r"t[fl]\.", ast.unparse(node))]
    calls = [call for call in calls if not ast.unparse(call).startswith(NOT_THE_MODEL)]
    keeps = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.keyword) and node.arg == "keep"}
    # In a shape, -2 means what -1 does.
    wildcards = [node.operand for node in ast.walk(tree) if isinstance(node, ast.UnaryOp) and ast.unparse(node) == "-1"]
    for node in dict.fromkeys(node for holder in parameters + calls for node in ast.walk(holder)):
        if isinstance(node, ast.Constant) and type(node.value) in (int, float) and node not in wildcards:
            new = max(2 * node.value, 1) if isinstance(node.value, int) else node.value / 2 or 0.5
            code = edited(lines, node.lineno, node.col_offset, node.end_col_offset, repr(new))
            yield Mutant(
                "keep probability" if id(node) in keeps else "number",
                code,
                {node.lineno},
                (node.lineno, node.col_offset),
            )


def replacements(tree, lines):
    for (number, line), (kind, pattern, new) in itertools.product(enumerate(lines, 1), REPLACEMENTS):
        for match in re.finditer(pattern, line.partition("#")[0]):
            start, end = (len(line[:offset].encode()) for offset in match.span())
            yield Mutant(kind, edited(lines, number, start, end, match.expand(new)), {number}, (number, start))


def is_chained_layer(statement):
    """`net = tl.layers.Something(net, ...)`."""
    return isinstance(statement, ast.Assign) and re.match(r"(\w+) = tl\.layers\.\w+\(\1\b", ast.unparse(statement))


def keeps_all(layer, lines):
    """A dropout whose `keep` is a parameter of 1.0 can be moved or left out with no effect."""
    return any(f"{name} = 1.0" in lines for name in re.findall(r"keep=(\w+)", ast.unparse(layer)))


def blocks(tree):
    found = [getattr(node, part, None) for node in ast.walk(tree) for part in ("body", "orelse")]
    return [block for block in found if isinstance(block, list)]


def moved_layers(tree, lines):
    """A dropped layer is rightly blamed on a neighbour, or on the first use of the outputs; a swap, on either layer."""
    outputs = [number for number, line in enumerate(lines, 1) if ".outputs" in line]
    # What follows the last layer of an `if` branch is the statement after the `if`.
    after_branch = {
        branch[-1]: following
        for block in blocks(tree)
        for statement, following in itertools.pairwise(block)
        if isinstance(statement, ast.If)
        for branch in filter(None, (statement.body, statement.orelse))
    }
    for block in blocks(tree):
        for index, layer in enumerate(block):
            if not is_chained_layer(layer) or len(block) == 1 or keeps_all(layer, lines):  # no block may be empty
                continue
            at = (layer.lineno, layer.col_offset)
            span = slice(layer.lineno - 1, layer.end_lineno)
            following = next(iter(block[index + 1 :]), None)
            has_next = following is not None and is_chained_layer(following)
            user = following or after_branch.get(layer)
            if user and "tl.layers." in ast.unparse(user):
                after = user.lineno
            else:
                after = next((line for line in outputs if line > layer.lineno), 0)
            blanked = [*lines[: span.start], *[""] * len(lines[span]), *lines[span.stop :]]
            yield Mutant("dropped layer", "\n".join(blanked), {block[index - 1].lineno, after}, at)
            pair = ast.unparse(layer) + ast.unparse(following or layer)
            commute = ("Flatten" in pair and "Dropout" in pair) or (has_next and keeps_all(following, lines))
            if has_next and not commute:
                second = lines[span.stop : following.end_lineno]
                swapped = [*lines[: span.start], *second, *lines[span], *lines[following.end_lineno :]]
                yield Mutant(
                    "swapped layers", "\n".join(swapped), set(range(layer.lineno, following.end_lineno + 1)), at
                )


def is_used_with(source, at, name, choice, choices):
    """Whether the code there, or some use of the parameter there, is outside what only the other choices run."""
    tree = ast.parse(source.code)
    unused = [node for node in tree.body if isinstance(node, ast.FunctionDef) and node.name in set(choices) - {choice}]
    for node in ast.walk(tree):
        if isinstance(node, ast.If | ast.IfExp) and (
            test := re.fullmatch(rf"{name} == '(\w+)'", ast.unparse(node.test))
        ):
            branch = node.orelse if test[1] == choice else node.body
            unused += branch if isinstance(branch, list) else [branch]

    for table in (node for node in ast.walk(tree) if isinstance(node, ast.Dict)):
        entries = zip(table.keys, table.values, strict=True)
        unused += [value for key, value in entries if getattr(key, "value", None) in set(choices) - {choice}]

    def is_unused(place):
        return any((node.lineno, node.col_offset) <= place < (node.end_lineno, node.end_col_offset) for node in unused)

    parameter = source.line(at[0]).partition(" = ")[0] if at[0] in source.parameters_cell.lines else None
    uses = [node for node in ast.walk(tree) if isinstance(node, ast.Name) and node.id == parameter]
    return not (is_unused(at) or (uses[1:] and all(is_unused((use.lineno, use.col_offset)) for use in uses[1:])))
