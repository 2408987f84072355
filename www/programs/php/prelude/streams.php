<?php
// PHP's functions for network streams, over Warren\Socket.

use Warren\Host;
use Warren\Socket;

function stream_socket_client(
    string $address,
    &$error_code = null,
    &$error_message = null,
    ?float $timeout = null,
    int $flags = STREAM_CLIENT_CONNECT,
    $context = null,
) {
    [$error_code, $error_message] = [0, ''];
    $url = parse_url(str_contains($address, '://') ? $address : "tcp://$address");
    if (preg_match('/^(ssl|tls)/', $url['scheme'] ?? '')) {
        Host::call('unsupported', ['tls']);
    }
    if (!isset($url['host'], $url['port']) || $url['scheme'] !== 'tcp') {
        $error_message = "Failed to parse address \"$address\"";
        return false;
    }
    $stream = fopen("warren-socket://{$url['host']}:{$url['port']}", 'r+');
    // Until a seek has failed, PHP takes the stream for a file, and a write throws away what it has read ahead.
    set_error_handler(fn () => true);
    fseek($stream, 0, SEEK_CUR);
    restore_error_handler();
    return $stream;
}

function fsockopen(string $hostname, int $port = -1, &$error_code = null, &$error_message = null, ?float $timeout = null)
{
    return stream_socket_client($port < 0 ? $hostname : "$hostname:$port", $error_code, $error_message);
}

function pfsockopen(string $hostname, int $port = -1, &$error_code = null, &$error_message = null, ?float $timeout = null)
{
    return fsockopen($hostname, $port, $error_code, $error_message);
}

function stream_socket_server(string $address, mixed ...$rest): void
{
    Host::call('unsupported', ['listening']);
}

function stream_socket_enable_crypto($stream, mixed ...$rest): void
{
    Host::call('unsupported', ['tls']);
}

function stream_socket_get_name($socket, bool $remote): string
{
    $own = stream_get_meta_data($socket)['wrapper_data'];
    return $remote ? $own->peer : '127.0.0.1:' . (49152 + $own->id);
}

function stream_socket_shutdown($stream, int $mode): bool
{
    stream_get_meta_data($stream)['wrapper_data']->stream_close();
    return true;
}

/** Every stream can be written to, and all but a socket can be read. */
function stream_select(?array &$read, ?array &$write, ?array &$except, ?int $seconds, ?int $microseconds = null): int
{
    $readable = Socket::readableOf($read ?? []);
    if (!$readable && !$write) {
        $sockets = array_map(fn ($stream) => stream_get_meta_data($stream)['wrapper_data']->id, array_values($read ?? []));
        Host::wait($sockets, $seconds === null ? null : $seconds * 1000 + $microseconds / 1000);
        $readable = Socket::readableOf($read ?? []);
    }
    $read = $read === null ? null : $readable;
    $except = $except === null ? null : [];
    return count($readable) + count($write ?? []);
}
