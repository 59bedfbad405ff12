"""One source's way through: frames, views, scores, aggregate, policy, result."""

from collections.abc import Callable
from contextlib import closing

from edge.backends import Pending
from edge.corrections import Corrections, Identity
from edge.errors import PictureError
from edge.media.frame import Position, Reading
from edge.media.frames import read_contents
from edge.media.limits import NO_MEMORY
from edge.media.memory import Reservation
from edge.media.other_files import is_skipped
from edge.media.sources import Source, path_of, read_once
from edge.pipeline.parts import Pipeline
from edge.pipeline.provenance import ScannedFile, sha256_of, watch
from edge.pipeline.scheduler import Core
from edge.pipeline.work import Work
from edge.result import Result

_NO_CORRECTIONS = Corrections()


def read(pipeline: Pipeline, source: Source, core: Core) -> Callable[[], Pending[Result]]:
    """A scheduler's task. The source is no longer needed once this returns.

    Views are scored in batches as they come. The last batch, which is all of a photo, is left
    to the function returned, so that the scheduler may decode several photos in a row.
    """
    corrections = pipeline.corrections.current() if pipeline.corrections else _NO_CORRECTIONS
    scanned = source if isinstance(source, ScannedFile) else None
    # A "fine" matters only to a picture that is flagged, so the others are spared the time.
    needs_fingerprint = (
        pipeline.always_fingerprints
        or bool(scanned and scanned.needs_fingerprint)
        or (corrections.has_fingerprints and corrections.has_covers)
    )
    work, made_from, sha256 = Work(pipeline, core, path_of(source), needs_fingerprint), None, None
    with closing(Reservation(core.released)) as memory:
        try:
            core.check_wanted()
            content_read = watch(scanned.path) if scanned else lambda: None
            if corrections.by_content and not scanned:  # A pipe can be read only once.
                source = read_once(source)
            reading = Reading(memory, work.maker.side, core.threads_for_decoder(), core.pause)
            with closing(read_contents(source, reading)) as contents:
                for content in contents:
                    work.add(content)
            if made_from := content_read():
                sha256 = made_from.sha256
            elif corrections.by_content:
                sha256 = sha256_of(source)
        except PictureError as error:
            if scanned and scanned.is_walked and is_skipped(scanned.path):
                return finished(Result(work.path, flagged=False))
            work.findings.add_unread(str(error), Position())
        except MemoryError:
            return finished(Result(work.path, error=NO_MEMORY))
        finally:
            work.end_progress()

    def decide() -> Result:
        result = work.result(made_from, fingerprint_if_flagged=corrections.has_fingerprints)
        identity = Identity(sha256, work.network, result.fingerprint)
        return corrections.corrected(result, identity, pipeline.policy) or result

    def score() -> Pending[Result]:
        work.start_batch()
        return decide

    return score


def finished(result: Result) -> Callable[[], Pending[Result]]:
    """What `read` returns when there is nothing to score."""
    return lambda: lambda: result
