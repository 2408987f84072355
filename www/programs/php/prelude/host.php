<?php

namespace Warren;

/** Calls to ../calls.js. */
final class Host
{
    /** Nothing can arrive on a socket while this stays the same. */
    public static int $waits = 0;

    public static function call(string $name, array $arguments = [], string $bytes = ''): string
    {
        return post_message_to_js(json_encode([$name, ...$arguments], JSON_INVALID_UTF8_SUBSTITUTE) . "\n" . $bytes);
    }

    /**
     * Returns when one of the sockets is readable or the time has passed. With null, time does not end the wait.
     * @param int[] $sockets
     */
    public static function wait(array $sockets, ?float $ms): void
    {
        self::call('wait', [$sockets, $ms]);
        self::$waits++;
    }
}
