<?php
// Loads php-amqplib, with stand-ins for the two things that it needs and this PHP lacks: ext-sockets and phpseclib.

namespace {
    const SOL_SOCKET = 1, SO_KEEPALIVE = 9;

    function socket_import_stream($stream)
    {
        return $stream;
    }

    function socket_set_option($socket, int $level, int $option, $value): bool
    {
        return true;
    }

    spl_autoload_register($load = function (string $class): void {
        $file = '/vendor/php-amqplib/php-amqplib/' . strtr($class, '\\', '/') . '.php';
        is_file($file) && require $file;
    });
    // The library is older than this PHP, which has remarks to make as it compiles it.
    $reported = error_reporting(E_ERROR | E_PARSE | E_COMPILE_ERROR);
}

namespace PhpAmqpLib\Wire\IO {
    class SocketIO extends StreamIO
    {
        public function __construct($host, $port, $read_timeout = 3, $keepalive = false, $write_timeout = null, $heartbeat = 0)
        {
            parent::__construct($host, $port, $write_timeout ?: $read_timeout, $read_timeout, null, $keepalive, $heartbeat);
        }
    }
}

namespace phpseclib3\Math {
    /** What the library uses for a 64-bit number that is not an `int`, and for a decimal. */
    class BigInteger
    {
        private string $value = '0';

        /** `$base` is 10 or 16, or for bytes 256. */
        public function __construct($text = 0, int $base = 10)
        {
            $text = $base === 256 ? bin2hex($text) : (string) $text;
            preg_match($base === 10 ? '/^(-?)(\d*)/' : '/^(-?)(\w*)/', $text, $parts);
            foreach (str_split($parts[2]) as $digit) {
                $this->value = bcadd(bcmul($this->value, (string) min($base, 16), 0), $parts[1] . hexdec($digit), 0);
            }
        }

        public function compare(self $other): int
        {
            return bccomp($this->value, $other->value, 0);
        }

        public function divide(self $other): array
        {
            return [new self(bcdiv($this->value, $other->value, 0)), new self(bcmod($this->value, $other->value, 0))];
        }

        /** The library asks only for the 64 bits that `toBytes` gives. */
        public function setPrecision(int $bits): void
        {
        }

        public function toBytes(): string
        {
            $unsigned = bcadd($this->value, '18446744073709551616', 0);
            return pack('NN', (int) bcdiv($unsigned, '4294967296', 0), (int) bcmod($unsigned, '4294967296', 0));
        }

        public function toString(): string
        {
            return $this->value;
        }
    }
}

namespace {
    $root = '/vendor/php-amqplib/php-amqplib/';
    foreach (new RecursiveIteratorIterator(new RecursiveDirectoryIterator($root, FilesystemIterator::SKIP_DOTS)) as $file) {
        class_exists(strtr(substr($file, strlen($root), -4), '/', '\\'));
    }
    PhpAmqpLib\Helper\SocketConstants::getInstance();

    error_clear_last();
    error_reporting($reported);
    spl_autoload_unregister($load);
    unset($load, $reported, $root, $file);
}
