//! What the functions of standard and common libraries do, by their full names.

use super::FileUse;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    File(FileUse),
    /// Reads or writes, as its second argument says.
    Open,
    ChangeFolder,
    Run,
    Evaluate,
    Download,
    Print,
    /// Gives its arguments back in another form.
    Convert,
    /// Joins paths. One that is absolute starts again.
    ResolvePath,
    /// Joins paths, whatever they start with.
    JoinPath,
    /// Ruby's `expand_path`, whose second argument is the base.
    ExpandPath,
    ParentFolder,
    HomeFolder,
    WorkingFolder,
    ReadVariable,
    TestExistence,
    Import,
}

struct Functions {
    purpose: Purpose,
    /// Without Node's ending `Sync`.
    names: &'static [&'static str],
}

#[rustfmt::skip]
const FUNCTIONS: &[Functions] = &[
    Functions {
        purpose: Purpose::File(FileUse::DeleteTree),
        names: &[
            "shutil.rmtree", "fs.rm", "fs.rmdir", "fs.remove", "fs.emptyDir", "rimraf",
            "rimraf.rimraf", "rimraf.sync", "del", "del.delete", "shelljs.rm", "Deno.remove",
            "FileUtils.rm_rf", "FileUtils.rm_r", "FileUtils.rmtree", "FileUtils.remove_dir",
            "FileUtils.remove_entry", "FileUtils.remove_entry_secure", "rm_rf", "rm_r", "rmtree",
            "remove_tree",
        ],
    },
    Functions {
        purpose: Purpose::File(FileUse::Delete),
        names: &[
            "os.remove", "os.unlink", "fs.unlink", "File.delete", "File.unlink", "FileUtils.rm",
            "FileUtils.rm_f", "FileUtils.remove", "unlink",
        ],
    },
    Functions {
        purpose: Purpose::File(FileUse::Read),
        names: &[
            "fs.readFile", "fs.createReadStream", "fs.copyFile", "fs.cp", "Deno.readTextFile",
            "Bun.file", "File.read", "File.readlines", "File.foreach", "IO.read", "IO.readlines",
            "FileUtils.cp", "shutil.copy", "shutil.copy2", "shutil.copyfile", "shutil.copytree",
            "dotenv.dotenv_values", "file_get_contents", "readfile", "file",
        ],
    },
    Functions {
        purpose: Purpose::File(FileUse::Write),
        names: &[
            "fs.writeFile", "fs.createWriteStream", "fs.truncate", "fs.outputFile",
            "Deno.writeTextFile", "Bun.write", "File.write", "IO.write", "file_put_contents",
        ],
    },
    Functions { purpose: Purpose::File(FileUse::Append), names: &["fs.appendFile"] },
    Functions {
        purpose: Purpose::Open,
        names: &["open", "io.open", "codecs.open", "fs.open", "File.open", "fopen"],
    },
    Functions {
        purpose: Purpose::ChangeFolder,
        names: &["os.chdir", "process.chdir", "Dir.chdir", "FileUtils.cd", "FileUtils.chdir"],
    },
    Functions {
        purpose: Purpose::Run,
        names: &[
            "os.system", "os.popen", "subprocess.run", "subprocess.call", "subprocess.check_call",
            "subprocess.check_output", "subprocess.Popen", "subprocess.getoutput",
            "subprocess.getstatusoutput", "asyncio.create_subprocess_shell",
            "asyncio.create_subprocess_exec", "child_process.exec", "child_process.execFile",
            "child_process.spawn", "execa", "execa.execa", "execa.execaCommand", "execa.$", "zx.$",
            "bun.$", "Bun.$", "Bun.spawn", "$", "shelljs.exec", "system", "spawn", "sh",
            "Kernel.system", "Process.spawn", "IO.popen", "Open3.capture2", "Open3.capture2e",
            "Open3.capture3", "Open3.popen3", "shell_exec", "passthru",
        ],
    },
    Functions { purpose: Purpose::Evaluate, names: &["exec", "eval"] },
    Functions {
        purpose: Purpose::Download,
        names: &[
            "fetch", "urllib.request.urlopen", "requests.get", "httpx.get", "axios.get",
            "Net.HTTP.get", "URI.open",
        ],
    },
    Functions {
        purpose: Purpose::Print,
        names: &[
            "print", "pprint.pprint", "pprint.pp", "sys.stdout.write", "sys.stderr.write",
            "console.log", "console.info", "console.error", "console.warn", "console.dir",
            "console.table", "process.stdout.write", "puts", "p", "pp", "print_r", "var_dump",
        ],
    },
    Functions {
        purpose: Purpose::Convert,
        names: &[
            "str", "repr", "dict", "list", "sorted", "String", "json.dumps", "JSON.stringify",
            "JSON.generate", "JSON.pretty_generate", "Object.entries", "Object.values",
            "util.promisify", "os.fspath", "glob", "glob.glob", "glob.iglob", "glob.sync",
            "fs.glob", "Dir.glob", "url.fileURLToPath",
        ],
    },
    Functions {
        purpose: Purpose::ResolvePath,
        names: &[
            "os.path.join", "os.path.abspath", "os.path.realpath", "os.path.normpath",
            "os.path.expanduser", "os.path.expandvars", "pathlib.Path", "Path", "path.resolve",
            "Pathname", "Pathname.new",
        ],
    },
    Functions { purpose: Purpose::JoinPath, names: &["path.join", "File.join"] },
    Functions { purpose: Purpose::ExpandPath, names: &["File.expand_path"] },
    Functions {
        purpose: Purpose::ParentFolder,
        names: &["os.path.dirname", "path.dirname", "File.dirname"],
    },
    Functions {
        purpose: Purpose::HomeFolder,
        names: &["pathlib.Path.home", "Path.home", "os.homedir", "Dir.home"],
    },
    Functions {
        purpose: Purpose::WorkingFolder,
        names: &["os.getcwd", "pathlib.Path.cwd", "process.cwd", "Deno.cwd", "Dir.pwd"],
    },
    Functions {
        purpose: Purpose::ReadVariable,
        names: &[
            "os.getenv", "os.environ.get", "ENV.fetch", "Deno.env.get", "getenv",
        ],
    },
    Functions {
        purpose: Purpose::TestExistence,
        names: &[
            "os.path.exists", "os.path.isdir", "os.path.isfile", "fs.exists", "fs.pathExists",
            "File.exist?", "File.directory?", "Dir.exist?",
        ],
    },
    Functions {
        purpose: Purpose::Import,
        names: &["require", "require_relative", "import", "__import__", "importlib.import_module"],
    },
];

pub const ENVIRONMENTS: &[&str] = &["os.environ", "process.env", "Bun.env", "ENV"];

/// Methods that give their receiver's content in another form.
#[rustfmt::skip]
pub const CONVERTING_METHODS: &[&str] = &[
    "items", "values", "copy", "to_h", "to_a", "to_s", "inspect", "toString", "strip", "trim",
    "read", "decode", "text", "content", "body", "resolve", "absolute", "as_posix", "sort",
];
pub const ITERATING_METHODS: &[&str] = &["forEach", "each", "map", "each_pair"];
/// Calls that are sure to run the function that they are given.
pub const CONTINUING_METHODS: &[&str] = &["then", "finally", "chdir", "cd", "open", "transaction"];
#[rustfmt::skip]
pub const SQL_METHODS: &[&str] = &[
    "execute", "executescript", "exec", "exec_driver_sql", "query", "run", "raw", "unsafe",
    "statement", "$executeRaw", "$executeRawUnsafe", "$queryRaw", "$queryRawUnsafe",
];
#[rustfmt::skip]
pub const STORE_DROPPING_METHODS: &[&str] = &[
    "drop_all", "dropDatabase", "drop_database", "drop_collection", "dropCollection", "flushall",
    "flushAll", "flushdb", "flushDb",
];
/// These take every row when they are given no filter.
pub const ROW_DELETING_METHODS: &[&str] =
    &["deleteMany", "delete_many", "delete_all", "destroy_all"];
pub const FILTERING_METHODS: &[&str] = &["where", "filter", "filter_by", "exclude", "get", "find"];

/// Words in the names of modules that talk to services and databases.
#[rustfmt::skip]
pub const OUTWARD_MODULES: &[&str] = &[
    "http", "https", "httpx", "aiohttp", "requests", "urllib", "urllib3", "axios", "got", "undici",
    "fetch", "faraday", "net", "socket", "ssh", "ssh2", "paramiko", "fabric", "ftp", "ftplib",
    "sftp", "boto3", "aws", "azure", "google", "firebase", "cloudflare", "vercel", "netlify",
    "kubernetes", "docker", "pulumi", "octokit", "github", "gh", "twine", "huggingface", "hardhat",
    "ethers", "web3", "release", "publish", "deploy", "django", "rails", "sqlalchemy", "alembic",
    "psycopg", "psycopg2", "pg", "postgres", "mysql", "mysql2", "sqlite3", "prisma", "drizzle",
    "knex", "sequelize", "typeorm", "mongoose", "mongodb", "pymongo", "redis", "supabase", "db",
    "database", "models",
];

pub fn purpose(name: &str) -> Option<Purpose> {
    let name = name.trim_end_matches("Sync");
    let functions = FUNCTIONS.iter().find(|it| it.names.contains(&name))?;
    Some(functions.purpose)
}

/// One name for the modules that offer the same functions.
pub fn module_name(specifier: &str) -> &str {
    match specifier.trim_start_matches("node:") {
        "fs/promises" | "fs-extra" | "graceful-fs" => "fs",
        other => other,
    }
}
