// PHP from @php-wasm, and php-amqplib from the folder that `need_php_amqplib_source` of tools/install.sh fills.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { licenceOf, PACKAGES } from "../runtimes.js";
import { bundle } from "../steps.js";

const PACKAGE = "@php-wasm/web-8-4";
const BUILD = join(PACKAGES, PACKAGE, "jspi");
const PRELUDE = "www/programs/php/prelude";

function libraryFolder() {
  const folder = process.env.WARREN_PHP_AMQPLIB;
  if (!folder) throw new Error("PHP's runtime needs php-amqplib. Build with ./dev, or name a checkout of it in WARREN_PHP_AMQPLIB.");
  return folder;
}

/**
 * The PHP files under `folder`, by the path that each has inside the interpreter.
 * @param {string} folder
 * @param {string} inside
 */
function sourcesIn(folder, inside) {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".php") && name !== "autoload.php");
  return Object.fromEntries(names.sort().map((name) => [`${inside}/${name}`, readFileSync(join(folder, name), "utf8")]));
}

/** @param {string} library */
const notice = (library) => `Warren runs PHP programs with the files of this folder, which are compressed with gzip.

php.wasm is the unchanged build of PHP from the npm package below. Its source, with the scripts that build it and the
licences of the libraries that it links, is at https://github.com/WordPress/wordpress-playground. PHP itself is under the
PHP License, version 3.01: https://www.php.net/license/3_01.txt. This product includes PHP software, freely available from
<http://www.php.net/software/>.

worker.js joins that package's JavaScript to Warren's, which is under the MIT licence. As a whole it is under the GNU General
Public License, version 2 or later. It is not minified, so it is its own source.

sources.json holds the unchanged source of php-amqplib (https://github.com/php-amqplib/php-amqplib), and Warren's own PHP.

${licenceOf(PACKAGE)}

== php-amqplib (LGPL-2.1-or-later) ==

${readFileSync(join(library, "LICENSE"), "utf8")}`;

/** @type {import("../runtimes.js").Recipe} */
export default {
  needs_jspi: true,
  files() {
    const library = libraryFolder();
    const [wasm] = readdirSync(BUILD, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".wasm"));
    return {
      "worker.js": bundle("www/programs/php/worker.js", {
        alias: { "#php": `./${BUILD}/php_8_4.js` },
        loader: { ".wasm": "empty" },
        external: ["events"],
      }),
      "php.wasm": readFileSync(join(BUILD, wasm)),
      "sources.json": JSON.stringify({
        ...sourcesIn(join(library, "PhpAmqpLib"), "/vendor/php-amqplib/php-amqplib/PhpAmqpLib"),
        ...sourcesIn(PRELUDE, "/warren"),
        "/usr/local/etc/php.ini": readFileSync(join(PRELUDE, "php.ini"), "utf8"),
      }),
      "NOTICE.txt": notice(library),
    };
  },
};
