/* The engine's own metrics, each as ROW(enumerator, members of patan_metric). Whoever includes this defines ROW. */
/* clang-format off */

/* The kinds of time. Every instant of a timeline is of exactly one kind. */
ROW(METRIC_TIME, "time", NULL, PATAN_SECONDS, "Time",
    .meaning = "Time on all threads, added up.")
ROW(METRIC_EXECUTION, "execution", "time", PATAN_SECONDS, "Execution",
    .meaning = "Time in the program itself.")
ROW(METRIC_COMP, "comp", "execution", PATAN_SECONDS, "Computation",
    .meaning = "Time outside MPI, OpenMP, pthreads, GPU and file calls. The bodies of OpenMP constructs count here.")
ROW(METRIC_FILE_IO, "file_io", "execution", PATAN_SECONDS, "File access",
    .meaning = "Time in POSIX and stdio calls on files.")
ROW(METRIC_DEVICE_RUNTIME, "device_runtime", "execution", PATAN_SECONDS, "GPU runtime",
    .meaning = "Time that threads spend in CUDA, HIP, OpenCL, OpenACC or OpenMP offloading.")
ROW(METRIC_MPI, "mpi", "execution", PATAN_SECONDS, "MPI",
    .meaning = "Time in MPI calls.")
ROW(METRIC_MPI_MANAGEMENT, "mpi_management", "mpi", PATAN_SECONDS, "MPI management",
    .meaning = "Time spent setting up and tearing down MPI and its objects.")
ROW(METRIC_MPI_INIT_EXIT, "mpi_init_exit", "mpi_management", PATAN_SECONDS, "MPI start-up and shutdown",
    .meaning = "Time in MPI_Init and MPI_Finalize.")
ROW(METRIC_MPI_MGMT_COMM, "mpi_mgmt_comm", "mpi_management", PATAN_SECONDS, "Communicator management",
    .meaning = "Time spent creating and freeing communicators.")
ROW(METRIC_MPI_MGMT_FILE, "mpi_mgmt_file", "mpi_management", PATAN_SECONDS, "File management",
    .meaning = "Time spent opening, closing, positioning and configuring MPI files.")
ROW(METRIC_MPI_MGMT_WIN, "mpi_mgmt_win", "mpi_management", PATAN_SECONDS, "Window management",
    .meaning = "Time spent creating and freeing one-sided windows.")
ROW(METRIC_MPI_SYNCHRONIZATION, "mpi_synchronization", "mpi", PATAN_SECONDS, "MPI synchronisation",
    .meaning = "Time in MPI calls that only synchronise.")
ROW(METRIC_MPI_SYNC_COLLECTIVE, "mpi_sync_collective", "mpi_synchronization", PATAN_SECONDS, "MPI barriers",
    .meaning = "Time in MPI barriers.")
ROW(METRIC_MPI_RMA_SYNCHRONIZATION, "mpi_rma_synchronization", "mpi_synchronization", PATAN_SECONDS,
    "One-sided synchronisation", .meaning = "Time spent opening and closing one-sided epochs.")
ROW(METRIC_MPI_RMA_SYNC_ACTIVE, "mpi_rma_sync_active", "mpi_rma_synchronization", PATAN_SECONDS,
    "Active-target synchronisation", .meaning = "Time in fences and in post, start, complete and wait.")
ROW(METRIC_MPI_RMA_SYNC_PASSIVE, "mpi_rma_sync_passive", "mpi_rma_synchronization", PATAN_SECONDS,
    "Passive-target synchronisation", .meaning = "Time spent locking, flushing and unlocking windows.")
ROW(METRIC_MPI_COMMUNICATION, "mpi_communication", "mpi", PATAN_SECONDS, "MPI communication",
    .meaning = "Time in MPI calls that move data between ranks.")
ROW(METRIC_MPI_POINT2POINT, "mpi_point2point", "mpi_communication", PATAN_SECONDS, "Point-to-point communication",
    .meaning = "Time spent sending, receiving, probing and completing messages.")
ROW(METRIC_MPI_COLLECTIVE, "mpi_collective", "mpi_communication", PATAN_SECONDS, "Collective communication",
    .meaning = "Time in collective operations that move data.")
ROW(METRIC_MPI_RMA_COMMUNICATION, "mpi_rma_communication", "mpi_communication", PATAN_SECONDS,
    "One-sided communication", .meaning = "Time in puts, gets and atomic operations.")
ROW(METRIC_MPI_IO, "mpi_io", "mpi", PATAN_SECONDS, "MPI file I/O",
    .meaning = "Time spent reading and writing files through MPI.")
ROW(METRIC_MPI_IO_INDIVIDUAL, "mpi_io_individual", "mpi_io", PATAN_SECONDS, "Individual file I/O",
    .meaning = "Time in reads and writes of a single rank.")
ROW(METRIC_MPI_IO_COLLECTIVE, "mpi_io_collective", "mpi_io", PATAN_SECONDS, "Collective file I/O",
    .meaning = "Time in reads and writes that all ranks of a file call together.")
ROW(METRIC_OMP_TIME, "omp_time", "execution", PATAN_SECONDS, "OpenMP",
    .meaning = "Time in the OpenMP runtime.")
ROW(METRIC_OMP_MANAGEMENT, "omp_management", "omp_time", PATAN_SECONDS, "OpenMP management",
    .meaning = "Time spent starting and ending teams, and creating tasks.")
ROW(METRIC_OMP_FORK, "omp_fork", "omp_management", PATAN_SECONDS, "Team start-up",
    .meaning = "Time from the fork until a thread enters the parallel region.")
ROW(METRIC_OMP_FLUSH, "omp_flush", "omp_time", PATAN_SECONDS, "OpenMP flush",
    .meaning = "Time in flush directives.")
ROW(METRIC_OMP_SYNCHRONIZATION, "omp_synchronization", "omp_time", PATAN_SECONDS, "OpenMP synchronisation",
    .meaning = "Time spent synchronising the threads of a team.")
ROW(METRIC_OMP_BARRIER, "omp_barrier", "omp_synchronization", PATAN_SECONDS, "OpenMP barriers",
    .meaning = "Time in barriers, without the tasks that ran there.")
ROW(METRIC_OMP_EBARRIER, "omp_ebarrier", "omp_barrier", PATAN_SECONDS, "Explicit barriers",
    .meaning = "Time in barrier directives.")
ROW(METRIC_OMP_IBARRIER, "omp_ibarrier", "omp_barrier", PATAN_SECONDS, "Implicit barriers",
    .meaning = "Time in the barriers that end parallel regions and worksharing constructs.")
ROW(METRIC_OMP_CRITICAL, "omp_critical", "omp_synchronization", PATAN_SECONDS, "Critical sections",
    .meaning = "Time spent entering and leaving critical and atomic sections.")
ROW(METRIC_OMP_LOCK_API, "omp_lock_api", "omp_synchronization", PATAN_SECONDS, "OpenMP locks",
    .meaning = "Time in the OpenMP lock routines.")
ROW(METRIC_OMP_ORDERED, "omp_ordered", "omp_synchronization", PATAN_SECONDS, "Ordered sections",
    .meaning = "Time spent entering and leaving ordered sections.")
ROW(METRIC_OMP_TASKWAIT, "omp_taskwait", "omp_synchronization", PATAN_SECONDS, "Taskwait",
    .meaning = "Time in taskwait and at the end of task groups, without the tasks that ran there.")
ROW(METRIC_PTHREAD_TIME, "pthread_time", "execution", PATAN_SECONDS, "Pthreads",
    .meaning = "Time in POSIX threads calls.")
ROW(METRIC_PTHREAD_MANAGEMENT, "pthread_management", "pthread_time", PATAN_SECONDS, "Thread management",
    .meaning = "Time spent creating, joining and detaching threads.")
ROW(METRIC_PTHREAD_SYNCHRONIZATION, "pthread_synchronization", "pthread_time", PATAN_SECONDS,
    "Thread synchronisation", .meaning = "Time in locks, conditions and barriers.")
ROW(METRIC_PTHREAD_LOCK_API, "pthread_lock_api", "pthread_synchronization", PATAN_SECONDS, "Pthread locks",
    .meaning = "Time in mutex, spin lock and read-write lock calls.")
ROW(METRIC_PTHREAD_CONDITIONAL, "pthread_conditional", "pthread_synchronization", PATAN_SECONDS,
    "Pthread conditions", .meaning = "Time in condition variable calls.")
ROW(METRIC_PTHREAD_BARRIER, "pthread_barrier", "pthread_synchronization", PATAN_SECONDS, "Pthread barriers",
    .meaning = "Time in pthread_barrier_wait.")
ROW(METRIC_OVERHEAD, "overhead", "time", PATAN_SECONDS, "Recording overhead",
    .meaning = "Time that the recorder spent writing its buffers, or walking new call paths.")
ROW(METRIC_OMP_IDLE_THREADS, "omp_idle_threads", "time", PATAN_SECONDS, "Idle threads",
    .meaning = "Time in which worker threads had no parallel region to run, at the call path of their master.",
    .advice = "Run the serial parts in parallel regions too, or use fewer threads and more ranks.",
    .diagram = "master  --[ parallel ]-- serial --[ parallel ]--\n"
               "worker  ##[ parallel ]############[ parallel ]##\n",
    .delay = "ompidle", .traits = PATAN_REPORTED_BY_CAUSE)
ROW(METRIC_OMP_LIMITED_PARALLELISM, "omp_limited_parallelism", "omp_idle_threads", PATAN_SECONDS,
    "Limited parallelism", .meaning = "Idle time of threads that were left out of a smaller team.",
    .advice = "Let this region use all threads: check its num_threads and if clauses, and OMP_DYNAMIC.",
    .diagram = "master    --[ parallel ]--\n"
               "worker 1    [ parallel ]\n"
               "worker 2    ############\n")
ROW(METRIC_DEVICE_TIME, "device_time", NULL, PATAN_SECONDS, "Device time",
    .meaning = "Time in which the streams of GPUs and other devices ran something, below the call that launched it.")
ROW(METRIC_DEVICE_KERNELS, "device_kernels", "device_time", PATAN_SECONDS, "Kernels",
    .meaning = "Time in kernels and in offloaded regions.")
ROW(METRIC_DEVICE_COPIES, "device_copies", "device_time", PATAN_SECONDS, "Copies",
    .meaning = "Time in copies to and from a device.")

/* The kinds of time end here. */
ROW(METRIC_OFF_CPU, "off_cpu", "comp", PATAN_SECONDS, "Off the CPU",
    .meaning = "Time between two calls in which the thread did not run: it slept, waited for a file, or had no core.",
    .advice = "Look for sleeps, paging and unrecorded file access here, and check that each thread has its own core.",
    .diagram = "thread  --compute--[ write ######## ]--compute--\n")
ROW(METRIC_SLEEP, "sleep", "off_cpu", PATAN_SECONDS, "Sleep",
    .meaning = "Time in sleep, usleep, nanosleep and clock_nanosleep.",
    .advice = "Remove or shorten the sleep. If it stands for waiting, use a call that returns when the wait is over.",
    .diagram = "thread  --compute--[ sleep ######## ]--compute--\n", .remedy = "speed_up")
ROW(METRIC_VISITS, "visits", NULL, PATAN_COUNT, "Visits",
    .meaning = "How often a call path was entered. Frames that are known only from unwinding have no count.")
ROW(METRIC_SAMPLES, "samples", NULL, PATAN_COUNT, "Samples",
    .meaning = "How often a sample found the thread here. A time from n samples is uncertain by about 1/sqrt(n).")
ROW(METRIC_CORE_WAIT, "core_wait", NULL, PATAN_SECONDS, "Waiting for a core",
    .meaning = "Time in which the thread wanted to run and had no core. It overlaps the kinds of time, MPI's too.")
ROW(METRIC_BYTES, "bytes", NULL, PATAN_BYTES, "Bytes transferred",
    .meaning = "Bytes that MPI was asked to move.")
ROW(METRIC_BYTES_P2P, "bytes_p2p", "bytes", PATAN_BYTES, "Point-to-point bytes",
    .meaning = "Bytes in messages, on both sides.")
ROW(METRIC_BYTES_SENT, "bytes_sent", "bytes_p2p", PATAN_BYTES, "Bytes sent",
    .meaning = "Bytes in messages, at the call that started the send.")
ROW(METRIC_BYTES_RCVD, "bytes_rcvd", "bytes_p2p", PATAN_BYTES, "Bytes received",
    .meaning = "Bytes in messages, at the call that completed the receive.")
ROW(METRIC_BYTES_COLL, "bytes_coll", "bytes", PATAN_BYTES, "Collective bytes",
    .meaning = "Bytes in collective operations, as if each rank sent to each partner directly.")
ROW(METRIC_BYTES_COUT, "bytes_cout", "bytes_coll", PATAN_BYTES, "Collective bytes sent",
    .meaning = "Bytes contributed to collective operations.")
ROW(METRIC_BYTES_CIN, "bytes_cin", "bytes_coll", PATAN_BYTES, "Collective bytes received",
    .meaning = "Bytes obtained from collective operations.")
ROW(METRIC_BYTES_RMA, "bytes_rma", "bytes", PATAN_BYTES, "One-sided bytes",
    .meaning = "Bytes in one-sided operations, at their origin.")
ROW(METRIC_BYTES_PUT, "bytes_put", "bytes_rma", PATAN_BYTES, "Bytes put",
    .meaning = "Bytes written to windows.")
ROW(METRIC_BYTES_GET, "bytes_get", "bytes_rma", PATAN_BYTES, "Bytes fetched",
    .meaning = "Bytes read from windows.")
ROW(METRIC_SYNCS, "syncs", NULL, PATAN_COUNT, "Synchronisations",
    .meaning = "MPI operations that move no data.")
ROW(METRIC_SYNCS_P2P, "syncs_p2p", "syncs", PATAN_COUNT, "Empty messages",
    .meaning = "Messages of no bytes, on both sides.")
ROW(METRIC_SYNCS_SEND, "syncs_send", "syncs_p2p", PATAN_COUNT, "Empty sends",
    .meaning = "Messages of no bytes that were sent.")
ROW(METRIC_SYNCS_RECV, "syncs_recv", "syncs_p2p", PATAN_COUNT, "Empty receives",
    .meaning = "Messages of no bytes that were received.")
ROW(METRIC_SYNCS_COLL, "syncs_coll", "syncs", PATAN_COUNT, "Collective synchronisations",
    .meaning = "Barriers, and collective operations of no bytes.")
ROW(METRIC_COMMS, "comms", NULL, PATAN_COUNT, "Communications",
    .meaning = "MPI operations that move data.")
ROW(METRIC_COMMS_P2P, "comms_p2p", "comms", PATAN_COUNT, "Messages",
    .meaning = "Messages with data, on both sides.")
ROW(METRIC_COMMS_SEND, "comms_send", "comms_p2p", PATAN_COUNT, "Sends",
    .meaning = "Messages with data that were sent.")
ROW(METRIC_COMMS_RECV, "comms_recv", "comms_p2p", PATAN_COUNT, "Receives",
    .meaning = "Messages with data that were received.")
ROW(METRIC_COMMS_COLL, "comms_coll", "comms", PATAN_COUNT, "Collective operations",
    .meaning = "Collective operations with data.")
ROW(METRIC_COMMS_CXCH, "comms_cxch", "comms_coll", PATAN_COUNT, "Collectives as exchange",
    .meaning = "Collective operations in which a rank both sent and received.")
ROW(METRIC_COMMS_CSRC, "comms_csrc", "comms_coll", PATAN_COUNT, "Collectives as source",
    .meaning = "Collective operations in which a rank only sent.")
ROW(METRIC_COMMS_CDST, "comms_cdst", "comms_coll", PATAN_COUNT, "Collectives as destination",
    .meaning = "Collective operations in which a rank only received.")
ROW(METRIC_COMMS_RMA, "comms_rma", "comms", PATAN_COUNT, "One-sided operations",
    .meaning = "One-sided operations, at their origin.")
ROW(METRIC_COMMS_RMA_PUTS, "comms_rma_puts", "comms_rma", PATAN_COUNT, "Puts",
    .meaning = "Writes to a window.")
ROW(METRIC_COMMS_RMA_GETS, "comms_rma_gets", "comms_rma", PATAN_COUNT, "Gets",
    .meaning = "Reads from a window.")
ROW(METRIC_COMMS_RMA_ATOMICS, "comms_rma_atomics", "comms_rma", PATAN_COUNT, "Atomic operations",
    .meaning = "Accumulating and atomic accesses to a window.")
ROW(METRIC_IO_BYTES, "io_bytes", NULL, PATAN_BYTES, "File bytes",
    .meaning = "Bytes moved to and from files by POSIX, stdio and MPI-IO calls.")
ROW(METRIC_IO_BYTES_READ, "io_bytes_read", "io_bytes", PATAN_BYTES, "Bytes read",
    .meaning = "Bytes read from files, at the call that started the read.")
ROW(METRIC_IO_BYTES_WRITTEN, "io_bytes_written", "io_bytes", PATAN_BYTES, "Bytes written",
    .meaning = "Bytes written to files, at the call that started the write.")
ROW(METRIC_IO_CALLS, "io_calls", NULL, PATAN_COUNT, "File calls",
    .meaning = "POSIX, stdio and MPI-IO calls on files. Those that no metric below counts close, seek, stat and so on.")
ROW(METRIC_IO_READS, "io_reads", "io_calls", PATAN_COUNT, "File reads",
    .meaning = "Calls that read from a file.")
ROW(METRIC_IO_WRITES, "io_writes", "io_calls", PATAN_COUNT, "File writes",
    .meaning = "Calls that write to a file.")
ROW(METRIC_IO_OPENS, "io_opens", "io_calls", PATAN_COUNT, "File opens",
    .meaning = "Calls that open a file, or try to.")
ROW(METRIC_IO_SYNCS, "io_syncs", "io_calls", PATAN_COUNT, "File syncs",
    .meaning = "Calls that flush a file's buffers, such as fflush, fsync and MPI_File_sync.")
ROW(METRIC_DEVICE_BYTES, "device_bytes", NULL, PATAN_BYTES, "Bytes copied",
    .meaning = "Bytes in copies to and from a device.")
ROW(METRIC_WAITS, "waits", NULL, PATAN_COUNT, "Wait states",
    .meaning = "How often a call waited, by pattern.")

/* What the blame stage finds. */
ROW(METRIC_CRITICAL_PATH, "critical_path", NULL, PATAN_SECONDS, "Critical path",
    .meaning = "Time on the chain of work, without any waiting, that decides how long the run takes.")
ROW(METRIC_CRITICAL_PATH_IMBALANCE, "critical_path_imbalance", "critical_path", PATAN_SECONDS,
    "Critical-path imbalance",
    .meaning = "Critical time beyond the call path's mean working time: about what balancing it would save.")
ROW(METRIC_DELAY, "delay", NULL, PATAN_SECONDS, "Delay costs",
    .meaning = "Waiting and idling, charged to the call path and the location that caused it.")
ROW(METRIC_DELAY_MPI, "delay_mpi", "delay", PATAN_SECONDS, "MPI delay costs",
    .meaning = "Waiting in MPI, at its causes.")
ROW(METRIC_DELAY_P2P, "delay_p2p", "delay_mpi", PATAN_SECONDS, "Point-to-point delay costs",
    .meaning = "Waiting for messages, at its causes.")
ROW(METRIC_DELAY_COLLECTIVE, "delay_collective", "delay_mpi", PATAN_SECONDS, "Collective delay costs",
    .meaning = "Waiting in collective operations, at its causes.")
ROW(METRIC_DELAY_OMP, "delay_omp", "delay", PATAN_SECONDS, "OpenMP delay costs",
    .meaning = "Waiting and idling of OpenMP threads, at its causes.")
ROW(METRIC_DELAY_PTHREAD, "delay_pthread", "delay", PATAN_SECONDS, "Pthread delay costs",
    .meaning = "Waiting in POSIX threads calls, at its causes.")
ROW(METRIC_DELAY_DEVICE, "delay_device", "delay", PATAN_SECONDS, "Device delay costs",
    .meaning = "Waiting for a device, at the kernels and copies that were waited for.")
ROW(METRIC_DELAY_UNEXPLAINED, "delay_unexplained", NULL, PATAN_SECONDS, "Unexplained waiting",
    .meaning = "Waiting that no call path explains, at the wait where the search for its cause ended.")
ROW(METRIC_WAIT_DIRECTNESS, "waitstates_direct_vs_indirect", NULL, PATAN_SECONDS, "Waiting, by origin",
    .meaning = "All waiting, divided by where it comes from.")
ROW(METRIC_WAIT_DIRECT, "mpi_wait_direct", "waitstates_direct_vs_indirect", PATAN_SECONDS, "Direct waiting",
    .meaning = "Waiting because the partner had more to do.")
ROW(METRIC_WAIT_INDIRECT, "mpi_wait_indirect", "waitstates_direct_vs_indirect", PATAN_SECONDS, "Indirect waiting",
    .meaning = "Waiting because the partner had to wait itself.")
ROW(METRIC_WAIT_PROPAGATION, "waitstates_propagating_vs_terminal", NULL, PATAN_SECONDS, "Waiting, by consequence",
    .meaning = "All waiting, divided by what it leads to.")
ROW(METRIC_WAIT_PROPAGATING, "mpi_wait_propagating", "waitstates_propagating_vs_terminal", PATAN_SECONDS,
    "Propagating waiting",
    .meaning = "Waiting that made others wait in turn.")
ROW(METRIC_WAIT_TERMINAL, "mpi_wait_terminal", "waitstates_propagating_vs_terminal", PATAN_SECONDS,
    "Terminal waiting",
    .meaning = "Waiting that held up nobody else.")
