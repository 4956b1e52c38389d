"""Runs with devices, for the tests of the outputs."""

# In microseconds. The copy waits 5 in its queue, and the kernel 260.
COPY_AND_KERNEL = """clock 1000000
rank 0; 0-1000 main { 0-100 prepare; 100-105 cudaMemcpyAsync; 120-140 cudaLaunchKernel into stream=0; 140-500 other
                      500-910 cudaStreamSynchronize on stream=0 }
rank 0 stream=0; 110-400 copy to bytes=4096; 400-900 _Z5sweepPfi
"""


def steps(sweeps, finish=100, count=4, host=200, threads=1):
    """Each rank has a device that copies, sweeps for its time and finishes, in each step. Then all meet."""
    length = host + 100 + max(sweeps) + finish + 40
    lines = ["clock 1000000"]
    for rank, sweep in enumerate(sweeps):
        calls, operations = [], []
        for start in range(0, count * length, length):
            begin = start + host
            end = begin + 110 + sweep + finish
            calls.append(f"{start}-{begin} prepare; {begin}-{begin + 2} cudaMemcpyAsync; "
                         f"{begin + 2}-{begin + 4} cudaLaunchKernel into stream=0; "
                         f"{begin + 4}-{begin + 6} cudaLaunchKernel into stream=0; "
                         f"{begin + 6}-{end} cudaStreamSynchronize on stream=0; "
                         f"{end}-{start + length} MPI_Allreduce allreduce")
            operations.append(f"{begin + 10}-{begin + 110} copy to bytes=1000; {begin + 110}-{end - finish} sweep; "
                              f"{end - finish}-{end} finish")
        lines += [f"rank {rank} node={rank // 2}; 0-{count * length} main {{", *calls, "}",
                  *(f"rank {rank} thread={thread}; 0-{count * length} helper" for thread in range(1, threads)),
                  f"rank {rank} stream=0", *operations]
    return "\n".join(lines)
