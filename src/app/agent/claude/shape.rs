//! The mistakes that make Claude Code drop a whole file, as far as they can be seen without its schema.

use serde_json::Value;

struct Expected {
    /// JSON pointers. The empty one is the file itself.
    pointers: &'static [&'static str],
    description: &'static str,
    fits: fn(&Value) -> bool,
}

const EXPECTED: &[Expected] = &[
    Expected {
        pointers: &[
            "",
            "/hooks",
            "/permissions",
            "/env",
            "/enabledPlugins",
            "/sandbox",
            "/statusLine",
        ],
        description: "an object",
        fits: Value::is_object,
    },
    Expected {
        pointers: &[
            "/permissions/allow",
            "/permissions/ask",
            "/permissions/deny",
            "/permissions/additionalDirectories",
        ],
        description: "a list of text",
        fits: |value| is_list_of(value, Value::is_string),
    },
    Expected {
        pointers: &[
            "/disableAllHooks",
            "/includeCoAuthoredBy",
            "/enableAllProjectMcpServers",
            "/alwaysThinkingEnabled",
        ],
        description: "true or false",
        fits: Value::is_boolean,
    },
    Expected {
        pointers: &[
            "/model",
            "/outputStyle",
            "/apiKeyHelper",
            "/permissions/defaultMode",
            "/permissions/disableBypassPermissionsMode",
        ],
        description: "text",
        fits: Value::is_string,
    },
    Expected {
        pointers: &["/cleanupPeriodDays"],
        description: "a number",
        fits: Value::is_number,
    },
];

pub fn first_mistake(settings: &Value) -> Option<String> {
    for expected in EXPECTED {
        for pointer in expected.pointers {
            if settings
                .pointer(pointer)
                .is_some_and(|value| !(expected.fits)(value))
            {
                let key = pointer.trim_start_matches('/').replace('/', ".");
                return Some(format!("`{key}` must be {}", expected.description));
            }
        }
    }
    let entries = settings.pointer("/hooks/PreToolUse")?;
    (!is_list_of(entries, is_entry))
        .then(|| "an entry of `hooks.PreToolUse` is malformed".to_owned())
}

fn is_list_of(value: &Value, fits: fn(&Value) -> bool) -> bool {
    value.as_array().is_some_and(|items| items.iter().all(fits))
}

fn is_entry(entry: &Value) -> bool {
    is_list_of(&entry["hooks"], is_handler)
        && (entry["matcher"].is_null() || entry["matcher"].is_string())
}

fn is_handler(handler: &Value) -> bool {
    handler["type"].is_string()
        && (handler["type"] != "command" || handler["command"].is_string())
        && (handler["timeout"].is_null() || handler["timeout"].is_number())
}
