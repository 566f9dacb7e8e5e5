"""Search in Chinese. The browser cannot cut a query as jieba cut the pages, so both become pairs of characters."""

import re

from sphinx.search.en import SearchEnglish

HAN = "\u4e00-\u9fff"


class ChineseAndEnglish(SearchEnglish):
    js_splitter_code = f"""
    var splitQuery = (query) => (query.match(/[{HAN}]+|\\w+/g) || []).flatMap((run) =>
      /^\\w/.test(run) || run.length < 3 ? [run] : [...run.slice(1)].map((second, at) => run[at] + second));
    """

    def split(self, input: str) -> list[str]:
        pairs = re.findall(f"(?=([{HAN}]{{2}}))", input)
        return re.findall(f"[{HAN}]|[A-Za-z0-9_]+", input) + pairs
