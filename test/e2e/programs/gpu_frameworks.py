"""gpu_frameworks.py CASE [STEPS]: prints a result that is the same in every run, and the seconds of the steps."""
import sys
import time


def training(width, batch):
    import torch
    torch.manual_seed(0)
    layers = [layer for _ in range(4) for layer in (torch.nn.Linear(width, width), torch.nn.GELU())]
    model = torch.nn.Sequential(*layers).cuda()
    optimiser = torch.optim.SGD(model.parameters(), lr=0.1)
    data = torch.randn(batch, width, device="cuda")

    def step():
        optimiser.zero_grad()
        loss = torch.nn.functional.mse_loss(model(data), data)
        loss.backward()
        optimiser.step()
        return loss.detach()
    return step


def relaxation(size):
    import cupy
    grid = cupy.zeros((size, size))
    grid[0] = 1

    def step():
        grid[1:-1, 1:-1] = (grid[:-2, 1:-1] + grid[2:, 1:-1] + grid[1:-1, :-2] + grid[1:-1, 2:]) / 4
        return grid[2, size // 2]
    return step


def profiled():
    """The result is the number of kernels that PyTorch's own profiler sees, and whether their times make sense."""
    import torch
    data = torch.ones(1000, device="cuda")

    def step():
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
            for _ in range(7):
                data.mul_(1)
            torch.cuda.synchronize()
        return sum(event.device_type.name == "CUDA" and 0 < event.device_time < 1000 for event in profile.events())
    return step


CASES = {"torch": lambda: training(4096, 2048), "torch-small": lambda: training(128, 32), "profiled": profiled,
         "cupy": lambda: relaxation(8192), "cupy-small": lambda: relaxation(128)}


def main(case, count="20"):
    step = CASES[case]()
    float(step())
    start = time.monotonic()
    for _ in range(int(count)):
        result = step()
    print(float(result).hex(), time.monotonic() - start)


main(*sys.argv[1:])
