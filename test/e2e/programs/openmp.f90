! The waits of openmp.c.
program waits
    use, intrinsic :: iso_c_binding, only: c_int
    use omp_lib
    implicit none
    interface
        subroutine usleep(microseconds) bind(c)
            import :: c_int
            integer(c_int), value :: microseconds
        end subroutine
    end interface
    integer(omp_lock_kind), save :: ledger_lock
    integer, volatile :: arrivals = 0
    real(8), volatile :: start = 0
    character(16) :: scenario

    call get_command_argument(1, scenario)
    if (scenario == "waits") call thread_waits
    if (scenario == "task_waits") call task_waits

contains

    subroutine thread_waits
        !$omp parallel num_threads(2)
        call wait_plant("explicit", 0, 4)
        !$omp barrier
        call wait_plant("implicit", 1, 4)
        !$omp end parallel

        call ticks_sleep(10)

        call omp_init_lock(ledger_lock)
        !$omp parallel num_threads(2)
        call arrivals_await(omp_get_thread_num())
        if (omp_get_thread_num() == 1) call wait_plant("lock", 0, 4)
        call omp_set_lock(ledger_lock)
        arrivals = arrivals + 1
        if (omp_get_thread_num() == 0) call wait_plant("lock", 0, 4)
        call omp_unset_lock(ledger_lock)

        call arrivals_await(2 + omp_get_thread_num())
        if (omp_get_thread_num() == 1) call wait_plant("critical", 0, 4)
        !$omp critical
        arrivals = arrivals + 1
        if (omp_get_thread_num() == 0) call wait_plant("critical", 0, 4)
        !$omp end critical
        !$omp end parallel
    end subroutine

    subroutine task_waits
        !$omp parallel num_threads(2)
        if (omp_get_thread_num() == 0) then
            !$omp task
            arrivals = 1
            call wait_plant("taskwait", 1, 4)
            !$omp end task
            call arrivals_await(1)
            call wait_plant("taskwait", 1, 4)
            !$omp taskwait

            !$omp taskgroup
            !$omp task
            arrivals = 2
            call wait_plant("taskgroup", 1, 6)
            !$omp end task
            call arrivals_await(2)
            call wait_plant("taskgroup", 1, 6)
            !$omp end taskgroup
        end if
        !$omp end parallel
    end subroutine

    subroutine wait_plant(kind, late_thread, ticks)
        character(*), intent(in) :: kind
        integer, intent(in) :: late_thread, ticks
        if (omp_get_thread_num() /= late_thread) then
            start = omp_get_wtime()
            return
        end if
        do while (start == 0)
            call usleep(200)
        end do
        call ticks_sleep(ticks)
        print *, kind, omp_get_wtime() - start
        start = 0
    end subroutine

    subroutine ticks_sleep(ticks)
        integer, intent(in) :: ticks
        call usleep(ticks * 150000)
    end subroutine

    subroutine arrivals_await(count)
        integer, intent(in) :: count
        do while (arrivals < count)
            call usleep(200)
        end do
    end subroutine
end program
