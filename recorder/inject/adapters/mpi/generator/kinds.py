"""The kinds of MPI call. A kind says, in C, what is journalled before and after the real call.

The statements see the function's parameters, `journal`, and afterwards `error`.
"""
from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal, Tuple

Mode = Literal["BLOCKING", "IMMEDIATE", "PERSISTENT"]
Statements = Tuple[str, ...]


@dataclass(frozen=True)
class Kind:
    role: str = "FUNCTION"
    before: Statements = ()
    after: Statements = ()  # only if the call took effect
    cleanup: Statements = ()
    needs_open_world: bool = True
    fruitless: str = ""  # of a poll: the condition that it has found nothing


SPARE_STATUS = ("MPI_Status spare;", "if (status == MPI_STATUS_IGNORE) status = &spare;")
NOTE_STATUS = "status_note(journal, status);"
NOTE_REQUEST = "handle_note(journal, HANDLE_ENCODE(*request), request);"
NOTE_MESSAGE = "handle_note(journal, HANDLE_ENCODE(*message), message);"

NO_COMM = "JOURNAL_COMM_NONE"

TIMED = Kind()
# Nothing is recorded of the request, but its handle must not pass for an older one's.
SILENT_REQUEST = Kind("POINT2POINT", after=(NOTE_REQUEST,))
INIT = Kind(before=("object_note(journal, JOURNAL_INITIALISE, JOURNAL_COMM_WORLD);", "world_announce();"),
            after=("world_open();",), needs_open_world=False)
FINALIZE = Kind(before=("object_note(journal, JOURNAL_FINALIZE, JOURNAL_COMM_WORLD);",),
                after=("world_is_open = false;",))
COMM_FREE = Kind(before=("comm_free_note(journal, comm);",))
COMM_IDUP = Kind("COLL_OTHER",
                 ("manner_note(journal, JOURNAL_IMMEDIATE, false);", "comm_creation_note(journal, comm_encode(comm));"),
                 ("comm_new_note(journal, comm_encode(comm), JOURNAL_ANY, *newcomm, comm);", NOTE_REQUEST))


def send(mode: Mode) -> Kind:
    return Kind("POINT2POINT", (f"send_note(journal, JOURNAL_{mode}, count, type, dest, tag, comm);",),
                () if mode == "BLOCKING" else (NOTE_REQUEST,))


def _receiving(mode: Mode, note: str) -> Kind:
    if mode == "BLOCKING":
        return Kind("POINT2POINT", (*SPARE_STATUS, note), (NOTE_STATUS,))
    return Kind("POINT2POINT", (note,), (NOTE_REQUEST,))


def receive(mode: Mode, tag: str = "tag") -> Kind:
    return _receiving(mode, f"receive_note(journal, JOURNAL_{mode}, source, {tag}, comm);")


def receive_matched(mode: Mode) -> Kind:
    return _receiving(mode, f"message_note(journal, JOURNAL_{mode}, message);")


def send_and_receive(mode: Mode, buffer: str = "count, type") -> Kind:
    receiving = receive(mode, tag="recvtag")
    exchange = () if mode == "BLOCKING" else (f"exchange_note(journal, {buffer});",)
    return replace(receiving, before=send(mode).before + exchange + receiving.before)


def poll(kind: Kind, fruitless: str = "!*flag") -> Kind:
    return replace(kind, fruitless=fruitless)


def probe(matched: bool = False) -> Kind:
    mode, results = ("MATCHED_PROBE", (NOTE_STATUS, NOTE_MESSAGE)) if matched else ("PROBE", (NOTE_STATUS,))
    return Kind("POINT2POINT", (*SPARE_STATUS, f"receive_note(journal, JOURNAL_{mode}, source, tag, comm);"), results)


def use_requests(use: Literal["COMPLETE", "START", "FREE", "CANCEL", "INSPECT"], count: str,
                 requests: str = "requests") -> Kind:
    return Kind("POINT2POINT", (f"requests_note(journal, JOURNAL_{use}, {count}, {requests});",))


def complete_one(count: str, index: str) -> Kind:
    return Kind("POINT2POINT", SPARE_STATUS + use_requests("COMPLETE", count).before,
                (f"completion_note(journal, {index}, status);",))


def complete_many(completed: str, indices: str = "NULL") -> Kind:
    spare = ("struct spare_statuses spare;", "statuses = statuses_provide(&spare, count, statuses);")
    return Kind("POINT2POINT", spare + use_requests("COMPLETE", "count").before,
                (f"completions_note(journal, error, {completed}, {indices}, statuses);",),
                ("statuses_release(&spare);",))


Flow = Literal["NONE", "FROM_ROOT", "TO_ROOT", "SAME_TO_ALL", "EACH_TO_EACH", "SPLIT_TO_ALL", "UPWARDS",
               "ONLY_UPWARDS", "NEIGHBOURS"]
FLOW_ROLES: dict[Flow, str] = {"NONE": "BARRIER", "FROM_ROOT": "COLL_ONE2ALL", "TO_ROOT": "COLL_ALL2ONE",
                               "UPWARDS": "COLL_OTHER", "ONLY_UPWARDS": "COLL_OTHER", "NEIGHBOURS": "COLL_OTHER"}


def collective(mode: Mode, operation: str, flow: Flow, sent: str, received: str, in_place: str) -> Kind:
    """`in_place` is the buffer that may be MPI_IN_PLACE, if any."""
    fields = [f"OTF2_COLLECTIVE_OP_{operation}", f"JOURNAL_{mode}", f"FLOW_{flow}", "comm",
              "root" if "ROOT" in flow else "0", f"{in_place} == MPI_IN_PLACE" if in_place else "false", sent, received]
    return Kind(FLOW_ROLES.get(flow, "COLL_ALL2ALL"),
                (f"collective_note(journal, &(struct collective){{{', '.join(fields)}}});",),
                () if mode == "BLOCKING" else (NOTE_REQUEST,))


def comm_create(over: str = "comm_encode(comm)", parent: str = "comm_encode(comm)", tag: str = "JOURNAL_ANY") -> Kind:
    """The call is collective `over` a communicator, or with NO_COMM among the members of the new one."""
    return Kind("COLL_OTHER", (f"comm_creation_note(journal, {over});",),
                (f"comm_new_note(journal, {parent}, {tag}, *newcomm, *newcomm);",))


def window(action: str, target: str = "JOURNAL_ANY", handle: str = "HANDLE_ENCODE(win)") -> Kind:
    return Kind(before=(f"window_note(journal, JOURNAL_WINDOW_{action}, {target}, {handle});",))


def window_epoch(action: Literal["POST", "START"]) -> Kind:
    return Kind(before=("epoch_group_note(journal, group);", *window(action).before))


WINDOW_CREATE = replace(window("CREATE", handle="comm_encode(comm)"),
                        after=("object_note(journal, JOURNAL_RESOURCE, HANDLE_ENCODE(*win));",))
WINDOW_LOCK = Kind(before=("window_note(journal, lock_encode(type), peer_encode(target), HANDLE_ENCODE(win));",))


def access(kind: str, sent: str, received: str, has_request: bool = False) -> Kind:
    return Kind("RMA", (f"access_note(journal, JOURNAL_{kind}, target, win, {sent}, {received});",),
                (NOTE_REQUEST,) if has_request else ())


def _file_note(action: str, mode: str, is_collective: bool, handle: str = "HANDLE_ENCODE(file)",
               size: str = "0") -> str:
    return f"file_note(journal, JOURNAL_FILE_{action}, JOURNAL_{mode}, {int(is_collective)}, {handle}, {size});"


# A library may leave the status of an empty access as it is.
BLANK_STATUS = ("MPI_Status spare = {0};", SPARE_STATUS[1])
FILE_OPEN = Kind("FILE_IO_METADATA", ("file_open_note(journal, comm, name, mode);",),
                 ("object_note(journal, JOURNAL_RESOURCE, HANDLE_ENCODE(*file));",))
FILE_CLOSE = Kind("FILE_IO_METADATA", (_file_note("CLOSE", "BLOCKING", True, "file ? HANDLE_ENCODE(*file) : 0"),))
FILE_MANAGE = Kind("FILE_IO_METADATA", (_file_note("MANAGE", "BLOCKING", True),))
FILE_END_SPLIT = Kind("FILE_IO", (*BLANK_STATUS, _file_note("END_SPLIT", "BLOCKING", True)), (NOTE_STATUS,))


def file_access(action: str, mode: Literal["BLOCKING", "IMMEDIATE", "SPLIT"], is_collective: bool) -> Kind:
    note = _file_note(action, mode, is_collective, size="bytes_count(count, type)")
    if mode == "BLOCKING":
        return Kind("FILE_IO", (*BLANK_STATUS, note), (NOTE_STATUS,))
    return Kind("FILE_IO", (note,), (NOTE_REQUEST,) if mode == "IMMEDIATE" else ())
