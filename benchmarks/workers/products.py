"""A stopwatch whose every other lap counts only the time inside matrix products and convolutions."""

from typing import Any

from benchmarks.workers.channel import Channel
from benchmarks.workers.stopwatch import Stopwatch
from tlbook import patching
from tlbook.bridge.speed import running
from tlbook.bridge.tensorflow import sessions
from tlbook.bridge.tensorflow.namespace import v1
from tlbook.runner import session_hooks


class ProductsStopwatch(Stopwatch):
    def __init__(self, channel: Channel) -> None:
        super().__init__(channel)
        self.in_products = 0.0
        patching.patch()(self.start_tracing).apply()

    def start_tracing(self) -> None:
        patching.replace(running, is_traced=lambda options: False)  # or a traced step would do without the speed-ups
        patching.change(session_hooks, "hooks", lambda old: (*old[:-1], self.traced_run, old[-1]))

    @property
    def is_tracing(self) -> bool:
        return self.laps % 2 == 1

    def now(self) -> float:
        return self.in_products if self.is_tracing else super().now()

    def traced_run(self, call: sessions.RunCall, proceed: sessions.Proceed) -> Any:
        if not self.is_tracing:
            return proceed(call)
        trace = v1.RunMetadata()
        call.options, call.metadata = v1.RunOptions(trace_level=v1.RunOptions.SOFTWARE_TRACE), trace
        values = proceed(call)
        for node in (node for device in trace.step_stats.dev_stats for node in device.node_stats):
            kernel = node.timeline_label.partition(" = ")[2].partition("(")[0]
            self.in_products += node.all_end_rel_nanos / 1e9 if "MatMul" in kernel or "Conv" in kernel else 0
        return values
