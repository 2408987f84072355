<?php
// Runs once. Every process starts from a copy of the memory that this leaves, with the whole library compiled.

namespace Warren;

require __DIR__ . '/host.php';
require __DIR__ . '/clock.php';
require __DIR__ . '/socket.php';
require __DIR__ . '/streams.php';
require __DIR__ . '/library.php';

define('STDIN', fopen('php://stdin', 'r'));
define('STDOUT', fopen('php://stdout', 'w'));
define('STDERR', fopen('php://stderr', 'w'));

/** Sets what the command line would. `$arguments` is a JSON list that starts with the script's name. */
function begin(string $arguments): void
{
    $GLOBALS['argv'] = $argv = json_decode($arguments);
    $GLOBALS['argc'] = count($argv);
    // PHP fills this array as it compiles the first mention of it, and `getopt` reads what it held then.
    eval('
        $_SERVER["PHP_SELF"] = $_SERVER["SCRIPT_NAME"] = $_SERVER["SCRIPT_FILENAME"] = $argv[0];
        $_SERVER["REQUEST_TIME"] = time();
        $_SERVER["REQUEST_TIME_FLOAT"] = microtime(true);
    ');
}
