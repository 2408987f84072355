<?php

namespace Warren;

use PhpAmqpLib\Exception\AMQPIOException;

/** One of the host's sockets, as a PHP stream. PHP calls the `stream_*` methods. */
final class Socket
{
    /** @var resource|null */
    public $context;
    public int $id;
    /** `host:port` */
    public string $peer;
    private string $received = '';
    private int $offset = 0;
    private bool $ended = false;
    /** The count of waits at which the host last had nothing for it. */
    private int $emptyAt = -1;
    private bool $blocks = true;
    private ?float $timeoutMs = 60_000;

    /** @param resource[] $streams Their keys are kept. */
    public static function readableOf(array $streams): array
    {
        foreach ($streams as $key => $stream) {
            $meta = stream_get_meta_data($stream);
            $socket = $meta['wrapper_data'] ?? null;
            if ($meta['unread_bytes'] === 0 && $socket instanceof self && !$socket->isReadable()) {
                unset($streams[$key]);
            }
        }
        return $streams;
    }

    public function stream_open(string $url): bool
    {
        ['host' => $host, 'port' => $port] = parse_url($url);
        $this->peer = "$host:$port";
        $this->id = (int) Host::call('connect', [trim($host, '[]'), $port]);
        return true;
    }

    public function stream_read(int $most): string
    {
        if ($this->blocks && !$this->isReadable()) {
            Host::wait([$this->id], $this->timeoutMs);
        }
        $bytes = $this->hasBytes() ? substr($this->received, $this->offset, $most) : '';
        $this->offset += strlen($bytes);
        return $bytes;
    }

    public function stream_write(string $bytes): int
    {
        Host::call('write', [$this->id], $bytes);
        return strlen($bytes);
    }

    public function stream_eof(): bool
    {
        return !$this->hasBytes() && $this->ended;
    }

    public function stream_flush(): bool
    {
        return true;
    }

    public function stream_close(): void
    {
        Host::call('close', [$this->id]);
        $this->ended = true;
    }

    public function stream_set_option(int $option, int $first, ?int $second): bool
    {
        if ($option === STREAM_OPTION_BLOCKING) {
            $this->blocks = (bool) $first;
        } elseif ($option === STREAM_OPTION_READ_TIMEOUT) {
            $this->timeoutMs = $first < 0 ? null : $first * 1000 + $second / 1000;
        }
        return true;
    }

    private function isReadable(): bool
    {
        return $this->hasBytes() || $this->ended;
    }

    private function hasBytes(): bool
    {
        if ($this->offset < strlen($this->received)) {
            return true;
        }
        if ($this->ended || $this->emptyAt === Host::$waits) {
            return false;
        }
        $answer = Host::call('read', [$this->id]);
        [$this->received, $this->offset] = [$answer, 1];
        $this->ended = $answer[0] === 'c' || $answer[0] === 'r';
        if ($answer[0] === 'r') {
            // A refusal arrives after connecting has returned. The library is still in its constructor, so the
            // program sees what it would have seen.
            throw new AMQPIOException("stream_socket_client(): Unable to connect to tcp://$this->peer (Connection refused)");
        }
        $this->emptyAt = $answer[0] === 'b' ? -1 : Host::$waits;
        return $answer[0] === 'b';
    }
}

stream_wrapper_register('warren-socket', Socket::class);
