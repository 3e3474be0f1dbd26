"""Writes a file so that a failure loses nothing, and its owner, permissions and links stay."""

import errno
import os
import shutil
import uuid
from pathlib import Path


def write_whole(path: Path, content: bytes) -> None:
    """Write `content` to `path`, or leave what is there as it was."""
    try:
        if not path.exists():
            _rename_over(path.resolve(), content, None)
        elif path.is_file():
            _update(path.resolve(), content)  # resolved, so that a link stays a link
        else:
            path.write_bytes(content)  # a pipe or a device
    except OSError as error:  # which may name the draft, or no file
        raise OSError(error.errno, error.strerror, str(path)) from None


def _update(path: Path, content: bytes) -> None:
    old = path.stat()
    # Write protection stops neither a rename nor the superuser, so it is checked here.
    if not (old.st_mode & 0o222 and os.access(path, os.W_OK)):
        raise PermissionError(errno.EACCES, "The file is write-protected")
    renameable = old.st_nlink == 1 and os.access(path.parent, os.W_OK)
    if not (renameable and _rename_over(path, content, old)):
        _overwrite(path, content)


def _rename_over(path: Path, content: bytes, old: os.stat_result | None) -> bool:
    """Write a draft and rename it to `path`, so that even a crash leaves a whole file.

    Return False, with nothing changed, if that would give the `old` file another owner or group.
    """
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")  # here, to inherit the folder's permissions
    draft.touch(0o600 if old else 0o666, exist_ok=False)
    try:
        if old:
            if (draft.stat().st_uid, draft.stat().st_gid) != (old.st_uid, old.st_gid):
                return False
            shutil.copystat(path, draft)
        _fill(draft, content)
        draft.replace(path)
        return True
    finally:
        draft.unlink(missing_ok=True)


def _overwrite(path: Path, content: bytes) -> None:
    before = path.read_bytes()
    try:
        _fill(path, content)
    except BaseException:
        _fill(path, before)
        raise


def _fill(path: Path, content: bytes) -> None:
    with path.open("r+b") as file:  # not emptied first, so that the old content keeps its room
        file.write(content)
        file.truncate()
        os.fsync(file.fileno())
