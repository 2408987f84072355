<?php
// Sleeping, and the ids that PHP makes from the clock and the process. Reading the clock needs nothing here.

namespace Warren {
    function pause(string $function, int|float $amount, float $unitMs): void
    {
        if ($amount < 0) {
            throw new \ValueError("$function(): Argument #1 must be greater than or equal to 0");
        }
        if ($amount > 0) {
            Host::wait([], round($amount * $unitMs, 6));
        }
    }
}

namespace {
    function sleep(int $seconds): int
    {
        Warren\pause('sleep', $seconds, 1000);
        return 0;
    }

    function usleep(int $microseconds): void
    {
        Warren\pause('usleep', $microseconds, 0.001);
    }

    function time_nanosleep(int $seconds, int $nanoseconds): bool
    {
        Warren\pause('time_nanosleep', $seconds + $nanoseconds / 1e9, 1000);
        return true;
    }

    function time_sleep_until(float $timestamp): bool
    {
        $ms = round(($timestamp - microtime(true)) * 1000, 2);
        Warren\pause('time_sleep_until', max($ms, 0), 1);
        return $ms > 0;
    }

    /**
     * PHP's own spins until the microsecond changes, and no time passes inside a turn. The clock has no microseconds
     * either, so they are drawn, which keeps apart the ids of programs that start together.
     */
    function uniqid(string $prefix = '', bool $more_entropy = false): string
    {
        static $last = 0;
        $last = max($last + 1, (int) round(microtime(true) * 1000) * 1000 + random_int(0, 999));
        $entropy = $more_entropy ? sprintf('%d.%08d', random_int(0, 9), random_int(0, 99_999_999)) : '';
        return sprintf('%s%08x%05x%s', $prefix, intdiv($last, 1_000_000), $last % 1_000_000, $entropy);
    }

    function getmypid(): int
    {
        static $pid = random_int(1000, 99_999);
        return $pid;
    }
}
