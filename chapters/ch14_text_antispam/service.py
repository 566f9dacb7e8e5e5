# %% [markdown]
# # 反垃圾（三）：HTTP 服务 / Anti-spam, part 3: the HTTP service
#
# 载入导出的模型，回答 `GET /predict?text=...`。默认只有本机能访问。
#
# Load the exported model, and answer `GET /predict?text=...`. By default only this computer can ask.

# %% tags=["setup"]
# 书中没有：让 2018 年的代码在今天运行。Not in the book: makes the code of 2018 run today.
import tlbook

tlbook.setup()

# %%
from pathlib import Path
from typing import Any, Dict, Optional

# %% tags=["parameters"]
classifier = None  # ch14/classifier 的输出文件夹 / its output folder; None: 最新的 / the newest
host = "127.0.0.1"  # "0.0.0.0" 向整个网络开放，没有密码 / lets in the whole network, with no password
port = 8021  # 0: 任意空闲端口 / any free one
seconds = None  # 服务多久 / to serve for; None: 直到 / until Ctrl-C

# %% [markdown]
# 消息要经过与训练时完全相同的清洗，否则测试准确率就说明不了服务的表现。
#
# A message goes through the very cleaning that training used. Otherwise the test accuracy would say nothing about
# the service.

# %% tags=["supplied"]
# 由 tlbook 提供：载入模型，以及训练时用的清洗函数。Supplied by tlbook: loading the model, and training's cleaning.
from tlbook.lessons.antispam.cleaning import clean
from tlbook.lessons.antispam.export import Classifier

model = Classifier(Path(str(classifier), "1"))


# %%
def answer(text: str) -> Optional[Dict[str, Any]]:
    words = clean(text)  # erratum spam-serving
    if not words:
        return None
    label = model.predict(words)
    return {"text": text, "predict": label, "label": model.names[label]}


# %% [markdown]
# ## 书中没有 / Not in the book
#
# 启动之后，先像用户那样并发地发送一些测试消息，再继续等候请求。
#
# Once it has started, send it some test messages as users would, several at a time. Then go on serving.

# %% tags=["addition"]
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import requests

from tlbook import storage
from tlbook.lessons.antispam.service import serving


def ask(url: str, text: str) -> Dict[str, Any]:
    with requests.Session() as session:
        session.trust_env = False  # no proxy stands between this computer and itself
        return session.get(url, params={"text": text}, timeout=60).json()


# %% tags=["addition"]
examples_file = Path(str(classifier), "examples.npy")
examples = storage.load(examples_file) if examples_file.exists() else []
with serving(answer, host, port) as url, ThreadPoolExecutor(8) as users:
    replies = list(users.map(lambda example: ask(url, example[0]), examples))
    hits = [reply.get("data", {}).get("predict") == label for reply, (_, label) in zip(replies, examples, strict=True)]
    served_accuracy = np.mean(hits) if hits else None
    print(*replies[:1], *replies[-1:], f"Right: {sum(hits)} of {len(hits)}", sep="\n", flush=True)
    until = time.monotonic() + (float("inf") if seconds is None else seconds)
    while time.monotonic() < until:
        time.sleep(0.2)
