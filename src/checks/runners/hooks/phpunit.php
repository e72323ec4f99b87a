<?php
// Runs before each PHP script of a check. In PHPUnit, it adds the arguments that Banister needs.
(static function (): void {
    $arguments = $_SERVER['argv'] ?? [];
    if (basename($arguments[0] ?? '', '.phar') !== 'phpunit' || preg_grep('/^--log-junit/', $arguments)) {
        return;
    }
    $added = file(__DIR__ . '/arguments.txt', FILE_IGNORE_NEW_LINES);
    $added[] = '--log-junit=' . dirname(__DIR__) . '/phpunit-' . getmypid();
    array_splice($arguments, 1, 0, $added);
    $_SERVER['argv'] = $GLOBALS['argv'] = $arguments;
    $_SERVER['argc'] = $GLOBALS['argc'] = count($arguments);

    // Keeps this hook out of the programs that tests start.
    $rest = str_replace(':' . __DIR__, '', (string) getenv('PHP_INI_SCAN_DIR'));
    putenv($rest === '' ? 'PHP_INI_SCAN_DIR' : "PHP_INI_SCAN_DIR=$rest");
    unset($_SERVER['PHP_INI_SCAN_DIR'], $_ENV['PHP_INI_SCAN_DIR']);
})();
