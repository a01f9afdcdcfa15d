"""Who may read and write a file, and giving the file that will replace it exactly the same rights."""

import ctypes
import errno
import os
from contextlib import ExitStack

import xattr  # type: ignore[import-untyped]

_LINUX_ACCESS_LIST = "system.posix_acl_access"
# The system sets these itself, from a file's content or from the program that wrote it.
_SET_BY_THE_SYSTEM = {"security.capability", "security.evm", "security.ima", "com.apple.macl", "com.apple.provenance"}
_UNSUPPORTED = (errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOSYS)
_C_LIBRARY = ctypes.CDLL(None, use_errno=True)


def check_writable(path: str, status: os.stat_result) -> None:
    """Raises PermissionError unless this user may write the file. A rename over it would ask only its folder."""
    if not status.st_mode & 0o222:  # the system would let root write it all the same
        raise PermissionError(errno.EACCES, "the file is read-only", path)
    if not os.access(path, os.W_OK, effective_ids=True):
        raise PermissionError(errno.EACCES, "you may not write the file", path)


def copy_access(original: str, status: os.stat_result, draft: int) -> None:
    """Give `draft` the owner, group, extended attributes and access list of `original`, or raise OSError.

    The mode is left to the caller, since writing to a file clears its setuid bit.
    """
    with ExitStack() as closing:
        source = os.open(original, os.O_RDONLY)
        closing.callback(os.close, source)
        _copy_owner(status, draft)  # first, or the access list would open the draft to the wrong group
        _copy_attributes(source, draft)
        if hasattr(_C_LIBRARY, "acl_get_fd"):  # on macOS, where an access list is no extended attribute
            copy_access_list(_C_LIBRARY, source, draft)


def _copy_owner(status: os.stat_result, draft: int) -> None:
    created = os.fstat(draft)
    if (created.st_uid, created.st_gid) == (status.st_uid, status.st_gid):
        return
    try:
        os.fchown(draft, status.st_uid, status.st_gid)
    except PermissionError as error:
        if created.st_uid != status.st_uid:
            raise PermissionError(error.errno, "the file is another user's, and would become yours") from error
        raise PermissionError(error.errno, "the file would lose its group, which you are not in") from error


def _copy_attributes(source: int, draft: int) -> None:
    wanted, inherited = _attributes(source), _attributes(draft)
    if _LINUX_ACCESS_LIST in inherited:  # from the folder's default
        xattr.removexattr(draft, _LINUX_ACCESS_LIST)
        del inherited[_LINUX_ACCESS_LIST]
    for name, value in wanted.items():
        if inherited.get(name) != value:
            try:
                xattr.setxattr(draft, name, value)
            except PermissionError as error:
                raise PermissionError(error.errno, f"the file would lose its attribute {name}") from error


def _attributes(fd: int) -> dict[str, bytes]:
    try:
        names = xattr.listxattr(fd)
    except UnicodeDecodeError as error:
        raise OSError(errno.EILSEQ, "the file would lose an attribute whose name is not UTF-8") from error
    except OSError as error:
        if error.errno in _UNSUPPORTED:
            return {}
        raise
    return {name: xattr.getxattr(fd, name) for name in names if name not in _SET_BY_THE_SYSTEM}


def copy_access_list(library: ctypes.CDLL, source: int, draft: int) -> None:
    """Through the POSIX.1e calls of `library`. What `draft` has inherited from its folder goes."""
    library.acl_get_fd.restype = library.acl_init.restype = ctypes.c_void_p
    with ExitStack() as freeing:

        def access_list_of(fd: int) -> ctypes.c_void_p | None:
            if address := library.acl_get_fd(fd):
                freeing.callback(library.acl_free, ctypes.c_void_p(address))
                return ctypes.c_void_p(address)
            if ctypes.get_errno() in (errno.ENOENT, *_UNSUPPORTED):  # it has none
                return None
            raise OSError(ctypes.get_errno(), "the file's access list cannot be read")

        wanted = access_list_of(source)
        if not wanted and access_list_of(draft):
            wanted = ctypes.c_void_p(library.acl_init(0))
            freeing.callback(library.acl_free, wanted)
        if wanted and library.acl_set_fd(draft, wanted):
            raise OSError(ctypes.get_errno(), "the file would lose its access list")
