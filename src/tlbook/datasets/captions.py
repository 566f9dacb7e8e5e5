"""Pictures with captions: for each picture, a text file of the same name with a caption on each line."""

from collections import defaultdict
from collections.abc import Container
from pathlib import Path
from typing import NamedTuple

from tlbook import current, datasets
from tlbook.datasets import clothes, store
from tlbook.datasets.corpus import decoded, split_tokens
from tlbook.datasets.pictures import find_pictures
from tlbook.datasets.sentences import cut_sentence
from tlbook.messages import TlbookError, say

LEAST = 10
LONGEST = 100  # words; the rest of a caption is left out


class Example(NamedTuple):
    picture: Path
    captions: list[list[str]]
    group: Path  # its class, if the captions are sorted into folders; or else the picture alone


def words_of(caption: str) -> list[str]:
    return [token for token in split_tokens(caption) if token[0].isalnum()][:LONGEST]


def typed_words(sentence: str, vocabulary: Container[str]) -> list[str]:
    """Those of a sentence to draw for, cut as the captions were."""
    return [word for word in cut_sentence(sentence, vocabulary) if word[0].isalnum()][:LONGEST]


def find_examples(pictures: str | None, captions: str | None, encoding: str = "utf-8") -> list[Example]:
    """By the pictures' names. With no `pictures`, they are Oxford's flowers or the sample."""
    if pictures:
        files, root = (find_pictures(pictures, also_expected={".txt"}), current.path_of(captions or pictures))
    elif current.run.settings.data == "sample":
        datasets.files("flowers")
        files, root = clothes.as_captioned_files(Path("clothes")), Path("clothes")
    elif captions:
        files = sorted(store.unpacked(datasets.files("flowers")[0]).rglob("*.jpg"))
        root = current.path_of(captions)
    else:
        raise TlbookError("pictures.needs_captions")
    if captions and root.is_absolute():  # the sample's are in the run's folder
        current.note_data(root)
    texts = defaultdict(list)
    for path in sorted(root.rglob("*")):
        if path.suffix.lower() == ".txt":
            texts[path.stem.lower()].append(path)

    examples = []
    for picture in sorted(files, key=lambda path: (path.name, path)):
        if text := caption_file(picture, texts[picture.stem.lower()]):
            with decoded(text, encoding) as lines:
                examples.append(Example(picture, [words for line in lines if (words := words_of(line))], text.parent))
    examples = [example for example in examples if example.captions]
    if without := sorted(set(files) - {example.picture for example in examples}):
        say("pictures.no_caption", count=len(without), names=", ".join(path.name for path in without[:5]))
    if len(examples) < LEAST:
        raise TlbookError("pictures.too_few_captions", path=root, count=len(examples), least=LEAST)
    has_classes = len({example.group for example in examples}) > 1
    return examples if has_classes else [example._replace(group=example.picture) for example in examples]


def caption_file(picture: Path, namesakes: list[Path]) -> Path | None:
    """Where several have its name, the one in a folder named as the picture's is."""
    fitting = [path for path in namesakes if path.parent.name == picture.parent.name] or namesakes
    if len(fitting) > 1:
        raise TlbookError("pictures.two_captions", picture=picture, first=fitting[0], second=fitting[1])
    return fitting[0] if fitting else None
