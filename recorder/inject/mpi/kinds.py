"""The kinds of MPI call. A kind says, in C, what is journalled before and after the real call.

The statements see the function's parameters, `journal`, and afterwards `error`.
"""
from dataclasses import dataclass, replace
from typing import Literal

Mode = Literal["BLOCKING", "IMMEDIATE", "PERSISTENT"]
Statements = tuple[str, ...]


@dataclass(frozen=True)
class Kind:
    role: str = "FUNCTION"
    before: Statements = ()
    after: Statements = ()  # only if the call took effect
    cleanup: Statements = ()
    needs_open_world: bool = True


SPARE_STATUS = ("MPI_Status spare;", "if (status == MPI_STATUS_IGNORE) status = &spare;")
NOTE_STATUS = "status_note(journal, status);"
NOTE_REQUEST = "handle_note(journal, HANDLE_ENCODE(*request), request);"
NOTE_MESSAGE = "handle_note(journal, HANDLE_ENCODE(*message), message);"

TIMED = Kind()
INIT = Kind(before=("world_announce();",), after=("world_open();",), needs_open_world=False)
FINALIZE = Kind(after=("world_close();",))
COMM_FREE = Kind(before=("comm_free_note(journal, comm);",))
COMM_IDUP = Kind(after=("comm_new_note(journal, comm, JOURNAL_ANY, *newcomm, comm);",))


def only_if(condition: str, *statements: str) -> Statements:
    return (f"if ({condition}) {{ {' '.join(statements)} }}",) if condition else statements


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


def send_and_receive() -> Kind:
    receiving = receive("BLOCKING", tag="recvtag")
    return replace(receiving, before=send("BLOCKING").before + receiving.before)


def probe(matched: bool = False, found: str = "") -> Kind:
    mode, results = ("MATCHED_PROBE", (NOTE_STATUS, NOTE_MESSAGE)) if matched else ("PROBE", (NOTE_STATUS,))
    return Kind("POINT2POINT", (*SPARE_STATUS, f"receive_note(journal, JOURNAL_{mode}, source, tag, comm);"),
                only_if(found, *results))


def use_requests(use: Literal["COMPLETE", "START", "FREE", "CANCEL"], count: str) -> Kind:
    return Kind("POINT2POINT", (f"requests_note(journal, JOURNAL_{use}, {count}, requests);",))


def complete_one(count: str, index: str, done: str = "") -> Kind:
    return Kind("POINT2POINT", SPARE_STATUS + use_requests("COMPLETE", count).before,
                only_if(done, f"completion_note(journal, {index}, status);"))


def complete_many(completed: str, indices: str = "NULL", done: str = "") -> Kind:
    spare = ("struct spare_statuses spare;", "statuses = statuses_provide(&spare, count, statuses);")
    return Kind("POINT2POINT", spare + use_requests("COMPLETE", "count").before,
                only_if(done, f"completions_note(journal, error, {completed}, {indices}, statuses);"),
                ("statuses_release(&spare);",))


Flow = Literal["NONE", "FROM_ROOT", "TO_ROOT", "SAME_TO_ALL", "EACH_TO_EACH", "SPLIT_TO_ALL", "UPWARDS",
               "ONLY_UPWARDS"]
FLOW_ROLES: dict[Flow, str] = {"NONE": "BARRIER", "FROM_ROOT": "COLL_ONE2ALL", "TO_ROOT": "COLL_ALL2ONE",
                               "UPWARDS": "COLL_OTHER", "ONLY_UPWARDS": "COLL_OTHER"}


def collective(operation: str, flow: Flow, sent: str = "NULL", received: str = "", in_place: str = "sendbuf") -> Kind:
    """`in_place` is the buffer that may be MPI_IN_PLACE, if any."""
    fields = [f"OTF2_COLLECTIVE_OP_{operation}", f"FLOW_{flow}", "comm", "root" if "ROOT" in flow else "0",
              f"{in_place} == MPI_IN_PLACE" if in_place else "false", sent, received or sent]
    return Kind(FLOW_ROLES.get(flow, "COLL_ALL2ALL"),
                (f"collective_note(journal, &(struct collective){{{', '.join(fields)}}});",))


def comm_create(among_members: bool = False, tag: str = "JOURNAL_ANY") -> Kind:
    """The call is collective over `comm`, or else among the members of the new communicator."""
    over = "JOURNAL_COMM_NONE" if among_members else "comm_encode(comm)"
    return Kind("COLL_OTHER", (f"comm_creation_note(journal, {over});",),
                (f"comm_new_note(journal, comm, {tag}, *newcomm, *newcomm);",))
