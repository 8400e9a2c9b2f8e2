"""Stills from a span of a recording's video."""

import io
from typing import Any

from trodden.core.trajectory import Trajectory

STILLS = 4
_WIDEST = 1024  # pixels


def videos(recording: Trajectory) -> list[bytes]:
    return [content for name, content in sorted(recording.media.items()) if name.endswith((".webm", ".mp4"))]


def stills(recording: Trajectory, start: float, end: float) -> list[tuple[float, bytes]]:
    """What was on the screen at evenly spaced seconds. Several videos count as one."""
    try:
        import av
        import PIL  # noqa: F401
    except ImportError:
        raise ValueError("video cannot be opened without the extra trodden[models]") from None

    wanted = sorted({start + (end - start) * n / (STILLS - 1) for n in range(STILLS)})
    found: list[tuple[float, av.VideoFrame]] = []
    offset, now, showing = 0.0, 0.0, None
    try:
        for content in videos(recording):
            with av.open(io.BytesIO(content), "r") as container:
                for frame in container.decode(video=0):
                    now = offset + (frame.time or 0)
                    while wanted and wanted[0] < now:
                        found.append((wanted.pop(0), showing or frame))
                    if not wanted:
                        break
                    showing = frame
            offset = now
    except (av.FFmpegError, IndexError):
        raise ValueError("the video is damaged") from None
    if wanted and showing:
        found.append((now, showing))
    return [(second, _jpeg(frame)) for second, frame in found]


def _jpeg(frame: Any) -> bytes:
    picture = frame.to_image()
    picture.thumbnail((_WIDEST, _WIDEST))
    picture.save(buffer := io.BytesIO(), "JPEG")
    return buffer.getvalue()
