# %% [markdown]
# # 更快的 word2vec（书中没有） / A faster word2vec (not in the book)
#
# 模型仍是 skip-gram，再加上四个办法：负采样、少看高频词、逐渐降低学习率、同一个窗口共用负样本。
# 内层循环由 Numba 编译，各个核心同时更新同一张表，不需要 TensorFlow。
#
# The model is still skip-gram, with four ideas added: negative sampling, seeing frequent words less, a falling rate,
# and one set of negatives for a whole window. Numba compiles the inner loop, and all cores update one table at once.
# It needs no TensorFlow.

# %% tags=["setup"]
import tlbook

tlbook.setup(tensorflow=False)

# %%
import itertools
import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from tlbook import current
from tlbook.datasets.analogies import read_analogies
from tlbook.datasets.numbered import NumberedText
from tlbook.lessons import word_vectors
from tlbook.lessons.kernels import aligned_zeros, jit

# %% tags=["parameters"]
corpus = None  # a text file of your own, of any size; None: text8
encoding = "utf-8"  # of that file
embedding_size = 128
window = 5  # at most this many neighbours on each side
negatives = 5
epochs = 5  # real passes over the text
min_count = 5
workers = None  # None: every core. With more than one, results vary a little
learning_rate = 0.025
subsampling = 0.001  # a word with more than this share of the text is often passed over
compare_ideas = False  # also train without each idea, to see what it buys

# %% [markdown]
# 负样本按词频的 0.75 次方抽取。像 the 这样的词信息很少，大部分时候直接跳过，窗口也因此看得更远。
#
# Negatives are drawn by frequency to the power 0.75. A word such as "the" says little, so it is mostly passed over,
# which also lets the window see further.

# %%
text = NumberedText(corpus, encoding, min_count)
n_words = text.counts.sum()
print(f"{n_words:,} words, {len(text.words) - 1:,} of them different")
ladder = np.cumsum(text.counts**0.75)
rarity = subsampling * n_words / np.maximum(text.counts, 1)
keep_chances = np.sqrt(rarity) + rarity if subsampling else np.ones(len(rarity))
noise = np.searchsorted(ladder, np.random.uniform(0, ladder[-1], max(1 << 20, 20 * len(ladder)))).astype(np.int32)
SIGMOID = (1 / (1 + np.exp(-np.linspace(-6, 6, 1025)))).astype(np.float32)  # looking up is faster than exp

# %% [markdown]
# 每个邻居都要学会：给中心词打高分，给几个随机的词打低分。这几个词的行先复制出来，整个窗口反复使用，最后才写回去。
# 尺寸在编译时就已确定，所以最内层的循环能变成向量指令。
#
# Each neighbour learns to score the centre word high, and a few random words low. Those words' rows are copied out
# once, used for the whole window, and written back at the end. The sizes are fixed when it compiles, so that the
# innermost loops become vector instructions.


# %%
def make_kernel(size: int, n_targets: int, widest: int, is_shared: bool) -> Callable[..., None]:
    @jit
    def learn(ids: np.ndarray, vectors: np.ndarray, outputs: np.ndarray, drawn: np.ndarray, rate: np.float32) -> None:
        targets, errors = np.empty(n_targets, np.int32), np.empty(n_targets, np.float32)
        rows, changes = aligned_zeros(n_targets, size), aligned_zeros(n_targets, size)
        for centre in range(len(ids)):
            reach = 1 + drawn[centre * n_targets] % widest  # so near neighbours count more often
            first, end = max(0, centre - reach), min(len(ids), centre + reach + 1)
            n_sharing = end - first if is_shared else 1  # the neighbours that one draw of negatives serves
            for start in range(first, end, n_sharing):
                draw = (centre + start - first) % len(ids) * n_targets
                for t in range(n_targets):  # target 0 is the centre word; the others are the negatives
                    targets[t] = target = drawn[draw + t] if t else ids[centre]
                    for d in range(size):
                        rows[t, d] = outputs[target, d]
                    for d in range(size):
                        changes[t, d] = 0
                for place in range(start, start + n_sharing):
                    if place == centre:
                        continue
                    word = ids[place]
                    for t in range(n_targets):
                        score = np.float32(0)
                        for d in range(size):
                            score += vectors[word, d] * rows[t, d]
                        chance = SIGMOID[min(max(int(score * np.float32(1024 / 12) + np.float32(512.5)), 0), 1024)]
                        is_drawn_by_accident = t > 0 and targets[t] == targets[0]
                        errors[t] = 0 if is_drawn_by_accident else rate * (np.float32(t == 0) - chance)
                    for t in range(n_targets):
                        error = errors[t]
                        for d in range(size):
                            changes[t, d] += error * vectors[word, d]
                    for t in range(n_targets):
                        error = errors[t]
                        for d in range(size):
                            vectors[word, d] += error * rows[t, d]
                for t in range(n_targets):
                    target = targets[t]
                    for d in range(size):
                        outputs[target, d] += changes[t, d]

    return learn


# %% [markdown]
# 每个线程拿一段文本。它们不加锁地更新同一张表：两个线程很少同时碰到同一行，偶尔碰到也无妨。
#
# Each thread takes a block of the text. They update one table with no lock: two seldom meet in a row, and it does
# little harm when they do.


# %%
def train(
    is_subsampled: bool = True, is_decaying: bool = True, is_shared: bool = True, widest: int = window
) -> np.ndarray:
    """Vectors of length 1."""
    vectors, outputs = (aligned_zeros(len(text.words), embedding_size) for _ in range(2))
    vectors += np.random.uniform(-1 / embedding_size, 1 / embedding_size, vectors.shape)
    learn = make_kernel(embedding_size, 1 + negatives, widest, is_shared)

    def learn_block(ids: np.ndarray, seed: int, rate: float) -> None:
        random = np.random.default_rng(seed)
        ids = ids[random.random(len(ids)) < keep_chances[ids]] if is_subsampled else ids
        drawn = noise[random.integers(len(noise), size=len(ids) * (1 + negatives))]
        drawn[:: 1 + negatives] = random.integers(widest, size=len(ids))
        learn(ids, vectors, outputs, drawn, np.float32(rate))

    n_workers, done = workers or os.cpu_count() or 1, 0
    blocks = itertools.chain.from_iterable(text.blocks(20_000) for _ in range(epochs))
    with ThreadPoolExecutor(n_workers) as pool:
        for group in iter(lambda: list(itertools.islice(blocks, n_workers)), []):
            started, rate = time.perf_counter(), learning_rate * (1 - is_decaying * done / (epochs * n_words))
            list(pool.map(learn_block, group, np.random.randint(2**31 - 1, size=len(group)), [rate] * len(group)))
            done += sum(map(len, group))
            current.run.count_step(started)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


# %%
vectors = train()
dictionary = {word: index for index, word in enumerate(text.words)}
for word in [word for word in ["three", "can", "december", "large"] if word in dictionary] or text.words[1:5]:
    nearest = np.argsort(-vectors @ vectors[dictionary[word]])[1:9]
    print(f"Nearest to {word}:", ", ".join(text.words[index] for index in nearest))

# %% [markdown]
# 评价方法和输出文件都与 `ch05/word2vec` 相同，`ch05/reuse_embeddings` 可以直接载入。
#
# It is judged and saved as `ch05/word2vec` is, so `ch05/reuse_embeddings` can load it.

# %%
questions, _ = read_analogies("questions-words.txt", dictionary)
analogy_accuracy = word_vectors.analogy_accuracy(vectors, questions)
number_neighbours = word_vectors.number_neighbours(vectors, dictionary)
word_vectors.save_word2vec_text("vectors.txt", vectors, dict(enumerate(text.words)))
word_vectors.save_for_reuse(vectors, text.words)

# %% [markdown]
# 每次去掉一个办法再训练一遍，看看它换来了什么。文本很小时，得分的差别有一部分是偶然的。
#
# Train again without one idea at a time, to see what each buys. On a small text, some of the difference in the
# scores is chance.

# %%
if compare_ideas:
    trials: dict[str, dict] = {
        "all the ideas": {},
        "no subsampling": {"is_subsampled": False},
        "a constant rate": {"is_decaying": False},
        "no shared negatives": {"is_shared": False},
        "the book's window of 1": {"widest": 1},
    }
    for name, without in trials.items():
        started = time.perf_counter()
        other = train(**without)
        seconds, score = time.perf_counter() - started, word_vectors.analogy_accuracy(other, questions) or 0
        print(f"{name:24}{seconds:6.1f} s   analogies {score:.1%}")
