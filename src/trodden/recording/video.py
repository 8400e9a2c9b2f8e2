"""Encodes the screen's pictures as WebM, in the background. A file that was cut off still plays."""

import time
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path
from typing import Any

from trodden.core.errors import UsageError

SECONDS_APART = 0.2


class Video:
    def __init__(self, path: Path) -> None:
        try:
            import av
        except ImportError:
            raise UsageError("Video needs PyAV. Install it with: pip install 'trodden[record]'") from None
        self._decoder: Any = av.CodecContext.create("mjpeg", "r")
        self._packet = av.Packet
        self._file: Any = av.open(str(path), "w", options={"flush_packets": "1", "cluster_time_limit": "500"})
        self._stream: Any = None
        self._encoder = ThreadPoolExecutor(1)
        self._began = time.monotonic()
        self._last = -SECONDS_APART
        self._skipped: tuple[bytes, float] | None = None

    def show(self, picture: bytes) -> None:
        """Pictures come only while the screen changes, so the last of a burst is kept too."""
        now = time.monotonic() - self._began
        if self._skipped and now - self._skipped[1] >= SECONDS_APART:
            self._submit(*self._skipped)
        if now - self._last >= SECONDS_APART:
            self._submit(picture, now)
        else:
            self._skipped = picture, now

    def close(self) -> None:
        if self._skipped:
            self._submit(*self._skipped)
        self._encoder.shutdown()
        if self._stream:
            self._file.mux(self._stream.encode())
        self._file.close()

    def _submit(self, picture: bytes, at: float) -> None:
        self._last, self._skipped = at, None
        self._encoder.submit(self._encode, picture, at)

    def _encode(self, picture: bytes, at: float) -> None:
        for frame in self._decoder.decode(self._packet(picture)):
            if self._stream is None:
                quick = {"deadline": "realtime", "cpu-used": "8", "lag-in-frames": "0"}
                self._stream = self._file.add_stream("libvpx", rate=5, options=quick)
                self._stream.width, self._stream.height = frame.width, frame.height
                self._stream.bit_rate, self._stream.codec_context.time_base = 600_000, Fraction(1, 1000)
            frame = frame.reformat(self._stream.width, self._stream.height, "yuv420p")
            frame.pts, frame.time_base, frame.pict_type = round(at * 1000), Fraction(1, 1000), 0
            self._file.mux(self._stream.encode(frame))
