"""The cause and the fix of the usual errors, known by their messages."""

import re

from tlbook import current
from tlbook.messages import text

USUAL_IMPORTS = {"tf": "tensorflow", "tl": "tensorlayer", "np": "numpy", "plt": "matplotlib.pyplot"}
OTHER_GRAPH = "is not an element of this graph|The Session graph is empty|must be from the same graph"
# By a message's name in errors.toml. Its values are the pattern's groups.
PATTERNS = {
    "name_taken": r"Variable (?P<name>\S+) already exists",
    "nothing_to_reuse": r"Variable (?P<name>\S+) does not exist",
    "other_graph": OTHER_GRAPH,
    "closed_session": "Attempted to use a closed Session",
    "flat_input": r"Shape must be rank 4 but is rank [23] for .*(Conv2D|Pool)|"
    r"input tensor must be at least rank 4|Input tensor must be of rank 3, 4 or 5|`input` .* rank .*[Cc]onv",
    "needs_flat_input": "The input dimension must be rank 2",
    "fetched_layer": r"`fetch` = .* has invalid type \"(?P<kind>\w*Layer)\"",
    "not_utf8": r"^UnicodeDecodeError: 'utf-8' codec",
    "not_gbk": r"^UnicodeDecodeError: '(?P<encoding>gbk|charmap|ascii)' codec",
    "eager_code": r"object has no attribute 'numpy'|numpy\(\) is only available when eager",
}


def cause_of(error: BaseException) -> str:
    """Empty for an error that is not among them."""
    message = f"{type(error).__name__}: {error}"
    for name, pattern in PATTERNS.items():
        if found := re.search(pattern, message):
            return text(f"errors.{name}", **found.groupdict())
    if isinstance(error, NameError) and error.name in USUAL_IMPORTS:
        return text("errors.not_imported", name=error.name, module=USUAL_IMPORTS[error.name])
    if isinstance(error, ZeroDivisionError) and current.run.observed.no_batch:
        return f"{message}. {current.run.observed.no_batch}"
    return ""
