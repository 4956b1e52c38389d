/*
 * The event records that the analysis uses, under libotf2's names, and their fields in the order of the file. A field
 * is a type, a name, and the mapping that translates it. To read another record, add a row.
 */
#pragma once

#include <otf2/OTF2_GeneralDefinitions.h>

#define UNMAPPED OTF2_MAPPING_MAX

/* clang-format off */
#define NUMBER(F, type, name) F(type, name, UNMAPPED)
#define REFERENCE(F, kind, name) F(uint32_t, name, OTF2_MAPPING_##kind)

#define NO_FIELDS(F)
#define MODE_FIELDS(F)            NUMBER(F, uint8_t, mode)
#define STATUS_FIELDS(F)          NUMBER(F, int64_t, status)
#define REGION_FIELDS(F)          REFERENCE(F, REGION, region)
#define CONTEXT_FIELDS(F)         REFERENCE(F, CALLING_CONTEXT, context)
#define UNWOUND_FIELDS(F)         CONTEXT_FIELDS(F) NUMBER(F, uint32_t, distance)
#define SAMPLE_FIELDS(F)          UNWOUND_FIELDS(F) REFERENCE(F, INTERRUPT_GENERATOR, generator)
#define REQUEST_FIELDS(F)         NUMBER(F, uint64_t, request)
#define COMM_FIELDS(F)            REFERENCE(F, COMM, communicator)
#define MESSAGE_FIELDS(F)         NUMBER(F, uint32_t, peer) COMM_FIELDS(F) NUMBER(F, uint32_t, tag) NUMBER(F, uint64_t, bytes)
#define IMESSAGE_FIELDS(F)        MESSAGE_FIELDS(F) REQUEST_FIELDS(F)
#define VOLUME_FIELDS(F)          NUMBER(F, uint64_t, sent) NUMBER(F, uint64_t, received)
#define COLLECTIVE_FIELDS(F)      MODE_FIELDS(F) COMM_FIELDS(F) NUMBER(F, uint32_t, root) VOLUME_FIELDS(F)
#define ICOLLECTIVE_FIELDS(F)     COLLECTIVE_FIELDS(F) REQUEST_FIELDS(F)
#define STRING_FIELDS(F)          REFERENCE(F, PARAMETER, parameter) REFERENCE(F, STRING, value)
#define INTEGER_FIELDS(F)         REFERENCE(F, PARAMETER, parameter) NUMBER(F, int64_t, value)
#define UNSIGNED_FIELDS(F)        REFERENCE(F, PARAMETER, parameter) NUMBER(F, uint64_t, value)
#define SYNC_FIELDS(F)            NUMBER(F, uint32_t, level) REFERENCE(F, RMA_WIN, window)
#define RMA_COLLECTIVE_FIELDS(F)  MODE_FIELDS(F) SYNC_FIELDS(F) NUMBER(F, uint32_t, root) VOLUME_FIELDS(F)
#define GROUP_SYNC_FIELDS(F)      SYNC_FIELDS(F) REFERENCE(F, GROUP, group)
#define TARGET_FIELDS(F)          REFERENCE(F, RMA_WIN, window) NUMBER(F, uint32_t, target)
#define RMA_UNLOCK_FIELDS(F)      TARGET_FIELDS(F) NUMBER(F, uint64_t, lock)
#define RMA_LOCK_FIELDS(F)        RMA_UNLOCK_FIELDS(F) MODE_FIELDS(F)
#define RMA_SYNC_FIELDS(F)        TARGET_FIELDS(F) MODE_FIELDS(F)
#define TRANSFER_FIELDS(F)        TARGET_FIELDS(F) NUMBER(F, uint64_t, bytes) REQUEST_FIELDS(F)
#define RMA_DONE_FIELDS(F)        REFERENCE(F, RMA_WIN, window) REQUEST_FIELDS(F)
#define ATOMIC_FIELDS(F)          TARGET_FIELDS(F) MODE_FIELDS(F) VOLUME_FIELDS(F) REQUEST_FIELDS(F)
#define FORK_FIELDS(F)            MODE_FIELDS(F) NUMBER(F, uint32_t, threads)
#define LOCK_FIELDS(F)            MODE_FIELDS(F) NUMBER(F, uint32_t, lock) NUMBER(F, uint32_t, order)
#define TASK_FIELDS(F)            COMM_FIELDS(F) NUMBER(F, uint32_t, creator) NUMBER(F, uint32_t, generation)
#define THREAD_FIELDS(F)          COMM_FIELDS(F) NUMBER(F, uint64_t, sequence)
#define HANDLE_FIELDS(F)          REFERENCE(F, IO_HANDLE, handle)
#define IO_MODE_FIELDS(F)         HANDLE_FIELDS(F) MODE_FIELDS(F) NUMBER(F, uint32_t, flags)
#define IO_OPEN_FIELDS(F)         IO_MODE_FIELDS(F) NUMBER(F, uint32_t, status)
#define IO_SEEK_FIELDS(F)         HANDLE_FIELDS(F) NUMBER(F, int64_t, request) MODE_FIELDS(F) NUMBER(F, uint64_t, result)
#define IO_BEGIN_FIELDS(F)        IO_MODE_FIELDS(F) NUMBER(F, uint64_t, bytes) REQUEST_FIELDS(F)
#define IO_COMPLETE_FIELDS(F)     HANDLE_FIELDS(F) NUMBER(F, uint64_t, bytes) REQUEST_FIELDS(F)

#define EVENT_RECORDS(RECORD)                                     \
    RECORD(11, MeasurementOnOff, MODE_FIELDS)                     \
    RECORD(12, Enter, REGION_FIELDS)                              \
    RECORD(13, Leave, REGION_FIELDS)                              \
    RECORD(14, MpiSend, MESSAGE_FIELDS)                           \
    RECORD(15, MpiIsend, IMESSAGE_FIELDS)                         \
    RECORD(16, MpiIsendComplete, REQUEST_FIELDS)                  \
    RECORD(17, MpiIrecvRequest, REQUEST_FIELDS)                   \
    RECORD(18, MpiRecv, MESSAGE_FIELDS)                           \
    RECORD(19, MpiIrecv, IMESSAGE_FIELDS)                         \
    RECORD(20, MpiRequestTest, REQUEST_FIELDS)                    \
    RECORD(21, MpiRequestCancelled, REQUEST_FIELDS)               \
    RECORD(22, MpiCollectiveBegin, NO_FIELDS)                     \
    RECORD(23, MpiCollectiveEnd, COLLECTIVE_FIELDS)               \
    RECORD(32, ParameterString, STRING_FIELDS)                    \
    RECORD(33, ParameterInt, INTEGER_FIELDS)                      \
    RECORD(34, ParameterUnsignedInt, UNSIGNED_FIELDS)             \
    RECORD(38, RmaCollectiveEnd, RMA_COLLECTIVE_FIELDS)           \
    RECORD(39, RmaGroupSync, GROUP_SYNC_FIELDS)                   \
    RECORD(40, RmaRequestLock, RMA_LOCK_FIELDS)                   \
    RECORD(41, RmaAcquireLock, RMA_LOCK_FIELDS)                   \
    RECORD(43, RmaReleaseLock, RMA_UNLOCK_FIELDS)                 \
    RECORD(44, RmaSync, RMA_SYNC_FIELDS)                          \
    RECORD(46, RmaPut, TRANSFER_FIELDS)                           \
    RECORD(47, RmaGet, TRANSFER_FIELDS)                           \
    RECORD(48, RmaAtomic, ATOMIC_FIELDS)                          \
    RECORD(49, RmaOpCompleteBlocking, RMA_DONE_FIELDS)            \
    RECORD(50, RmaOpCompleteNonBlocking, RMA_DONE_FIELDS)         \
    RECORD(53, ThreadFork, FORK_FIELDS)                           \
    RECORD(54, ThreadJoin, MODE_FIELDS)                           \
    RECORD(55, ThreadTeamBegin, COMM_FIELDS)                      \
    RECORD(56, ThreadTeamEnd, COMM_FIELDS)                        \
    RECORD(57, ThreadAcquireLock, LOCK_FIELDS)                    \
    RECORD(58, ThreadReleaseLock, LOCK_FIELDS)                    \
    RECORD(59, ThreadTaskCreate, TASK_FIELDS)                     \
    RECORD(60, ThreadTaskSwitch, TASK_FIELDS)                     \
    RECORD(61, ThreadTaskComplete, TASK_FIELDS)                   \
    RECORD(62, ThreadCreate, THREAD_FIELDS) \
    RECORD(63, ThreadBegin, THREAD_FIELDS) \
    RECORD(64, ThreadWait, THREAD_FIELDS)                         \
    RECORD(65, ThreadEnd, THREAD_FIELDS)                          \
    RECORD(66, CallingContextEnter, UNWOUND_FIELDS)               \
    RECORD(67, CallingContextLeave, CONTEXT_FIELDS)               \
    RECORD(68, CallingContextSample, SAMPLE_FIELDS)               \
    RECORD(69, IoCreateHandle, IO_OPEN_FIELDS)                    \
    RECORD(70, IoDestroyHandle, HANDLE_FIELDS)                    \
    RECORD(72, IoSeek, IO_SEEK_FIELDS)                            \
    RECORD(75, IoOperationBegin, IO_BEGIN_FIELDS)                 \
    RECORD(78, IoOperationComplete, IO_COMPLETE_FIELDS)           \
    RECORD(84, ProgramEnd, STATUS_FIELDS)                         \
    RECORD(85, NonBlockingCollectiveRequest, REQUEST_FIELDS)      \
    RECORD(86, NonBlockingCollectiveComplete, ICOLLECTIVE_FIELDS)
/* clang-format on */

#define FIELD_PARAMETER(type, name, mapping) , type name
#define FIELD_ARGUMENT(type, name, mapping) , name
