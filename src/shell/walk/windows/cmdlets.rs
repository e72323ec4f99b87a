//! The cmdlets that Banister knows, with their aliases and parameters.

use super::binding::{self, Bound};
use super::{Objects, Session, Word, derived_from, items, measure, text_of};
use crate::shell::effect::Deed;
use crate::shell::parse::windows::Language;
use crate::shell::value::{Doubt, Taint, UNKNOWN, Value};

pub struct Cmdlet {
    pub name: &'static str,
    /// Other names for it, and cmdlets that do the same as far as the rules care.
    also: &'static [&'static str],
    pub positional: &'static [&'static str],
    pub valued: &'static [&'static str],
    pub switches: &'static [&'static str],
    pub run: fn(&mut Session, &Bound) -> Objects,
}

const ITEM: Cmdlet = Cmdlet {
    name: "Get-Item",
    also: &["gi", "Resolve-Path", "rvpa", "Convert-Path"],
    positional: &["Path"],
    valued: &["LiteralPath", "Filter", "Include", "Exclude"],
    switches: &["Force", "Recurse"],
    run: items::get_item,
};
const OUTPUT: Cmdlet = Cmdlet {
    name: "Write-Output",
    also: &["echo", "write"],
    positional: &["InputObject"],
    valued: &[],
    switches: &[],
    run: |_, bound| bound.all_or_input(&["InputObject"]),
};

#[rustfmt::skip]
static CMDLETS: &[Cmdlet] = &[
    ITEM,
    Cmdlet {
        name: "Get-ChildItem", also: &["gci", "ls", "dir"], positional: &["Path", "Filter"],
        valued: &["LiteralPath", "Include", "Exclude", "Depth", "Attributes"],
        switches: &["Recurse", "Force", "Name", "File", "Directory", "Hidden", "s"], run: items::get_child_item,
    },
    Cmdlet {
        name: "Get-Content", also: &["gc", "cat", "type", "Import-Csv", "Format-Hex"],
        valued: &["LiteralPath", "TotalCount", "Head", "First", "Tail", "Last", "ReadCount", "Delimiter"],
        switches: &["Raw", "Wait", "Force", "AsByteStream"], run: items::get_content, ..ITEM
    },
    Cmdlet {
        name: "Select-String", also: &["sls"], positional: &["Pattern", "Path"],
        valued: &["LiteralPath", "Include", "Exclude", "Context", "InputObject"],
        switches: &["Quiet"], run: items::select_string,
    },
    Cmdlet { name: "Remove-Item", also: &["ri", "rm", "rmdir", "rd", "del", "erase"], run: items::remove_item, ..ITEM },
    Cmdlet { name: "Clear-Content", also: &["clc"], run: items::clear_content, ..ITEM },
    Cmdlet { name: "Set-Content", also: &["Set-Item", "si"], positional: &["Path", "Value"], run: items::set_content, ..ITEM },
    Cmdlet { name: "Add-Content", also: &["ac"], positional: &["Path", "Value"], run: items::add_content, ..ITEM },
    Cmdlet {
        name: "Out-File", also: &["Export-Csv", "Export-Clixml"], positional: &["FilePath"],
        valued: &["Path", "LiteralPath", "InputObject", "Width", "Delimiter"], switches: &["Append", "Force"],
        run: items::set_content,
    },
    Cmdlet {
        name: "Tee-Object", also: &["tee"], positional: &["FilePath"],
        valued: &["Path", "LiteralPath", "InputObject", "Variable"], switches: &["Append"], run: items::tee_object,
    },
    Cmdlet { name: "New-Item", also: &["ni"], valued: &["ItemType", "Type", "Name", "Value", "Target"], run: items::new_item, ..ITEM },
    Cmdlet { name: "mkdir", also: &["md"], run: items::make_directory, ..ITEM },
    Cmdlet { name: "Copy-Item", also: &["cpi", "cp", "copy"], positional: &["Path", "Destination"], run: items::copy_item, ..ITEM },
    Cmdlet { name: "Move-Item", also: &["mi", "mv", "move"], positional: &["Path", "Destination"], run: items::move_item, ..ITEM },
    Cmdlet { name: "Rename-Item", also: &["rni", "ren"], positional: &["Path", "NewName"], run: items::rename_item, ..ITEM },
    Cmdlet {
        name: "Compress-Archive", also: &[], positional: &["Path", "DestinationPath"],
        valued: &["LiteralPath", "CompressionLevel"], run: items::compress_archive, ..ITEM
    },
    Cmdlet { name: "Join-Path", also: &[], positional: &["Path", "ChildPath"], run: items::join_path, ..ITEM },
    Cmdlet { name: "Split-Path", also: &[], switches: &["Parent", "Leaf"], run: items::split_path, ..ITEM },
    Cmdlet {
        name: "Test-Path", also: &["Get-Acl", "Get-FileHash", "Get-ItemProperty", "gp", "Measure-Object", "measure"],
        run: |_, _| measure(), ..ITEM
    },
    Cmdlet { name: "Set-Location", also: &["sl", "cd", "chdir"], run: set_location, ..ITEM },
    Cmdlet { name: "Push-Location", also: &["pushd"], run: push_location, ..ITEM },
    Cmdlet { name: "Pop-Location", also: &["popd"], run: pop_location, ..ITEM },
    Cmdlet { name: "Get-Location", also: &["gl", "pwd"], run: |session, _| session.variable("PWD"), ..ITEM },
    OUTPUT,
    Cmdlet {
        name: "Write-Host", also: &["Write-Warning", "Write-Error", "Write-Information", "Write-Verbose", "Out-Host"],
        valued: &["ForegroundColor", "BackgroundColor", "Separator"], run: write_host, ..OUTPUT
    },
    Cmdlet { name: "Out-Null", also: &["Set-Clipboard"], run: |_, _| Vec::new(), ..OUTPUT },
    Cmdlet {
        name: "Sort-Object",
        also: &["sort", "Out-String", "Format-Table", "ft", "Format-List", "fl", "Format-Wide", "fw", "Get-Unique"],
        run: |_, bound| bound.input.clone().unwrap_or_default(), ..OUTPUT
    },
    Cmdlet {
        name: "Select-Object", also: &["select"], positional: &["Property"],
        valued: &["ExpandProperty", "First", "Last", "Skip", "Index"], run: select_object, ..OUTPUT
    },
    Cmdlet {
        name: "ConvertTo-Json", also: &["ConvertFrom-Json", "ConvertTo-Csv", "Group-Object"], valued: &["Depth"],
        run: |_, bound| derived_from(&bound.all_or_input(&["InputObject"])), ..OUTPUT
    },
    Cmdlet { name: "Get-Command", also: &["gcm"], positional: &["Name"], run: get_command, ..OUTPUT },
    Cmdlet { name: "Invoke-Expression", also: &["iex"], positional: &["Command"], run: invoke_expression, ..OUTPUT },
    Cmdlet {
        name: "Invoke-WebRequest", also: &["iwr", "Invoke-RestMethod", "irm", "curl", "wget"], positional: &["Uri"],
        valued: &["Method", "Body", "Headers", "OutFile", "InFile", "ContentType", "TimeoutSec", "UserAgent", "Form"],
        switches: &["UseBasicParsing", "useb", "SkipCertificateCheck", "SkipHttpErrorCheck"], run: invoke_web_request,
    },
    Cmdlet {
        name: "Start-Process", also: &["saps", "start"], positional: &["FilePath", "ArgumentList"],
        valued: &["Args", "WorkingDirectory", "Verb", "WindowStyle", "RedirectStandardOutput", "RedirectStandardError"],
        switches: &["Wait", "NoNewWindow"], run: start_process,
    },
    Cmdlet { name: "Get-Process", also: &["gps"], positional: &["Name"], valued: &["Id"], run: get_process, ..OUTPUT },
    Cmdlet {
        name: "Stop-Process", also: &["spps", "kill"], positional: &["Id"], valued: &["Name", "ProcessName"],
        switches: &["Force"], run: stop_process,
    },
    Cmdlet {
        name: "Invoke-Sqlcmd", also: &[], positional: &["Query"], valued: &["ServerInstance", "Database", "InputFile"],
        run: invoke_sqlcmd, ..OUTPUT
    },
    Cmdlet { name: "Set-ExecutionPolicy", also: &[], positional: &["ExecutionPolicy", "Scope"], run: set_execution_policy, ..OUTPUT },
];

/// Cmdlets whose name says all.
struct Family {
    /// In lower case. One that ends in `*` is the start of a name.
    names: &'static [&'static str],
    deed: Deed,
    what: &'static str,
}

#[rustfmt::skip]
const FAMILIES: &[Family] = &[
    Family {
        names: &["format-volume", "clear-disk", "initialize-disk", "remove-partition", "remove-virtualdisk"],
        deed: Deed::SystemDamage, what: "erases a disk",
    },
    Family { names: &["stop-computer", "restart-computer"], deed: Deed::SystemDamage, what: "stops the machine" },
    Family {
        names: &["set-mppreference", "add-mppreference", "set-netfirewallprofile", "disable-bitlocker"],
        deed: Deed::Privilege, what: "changes the machine's defences",
    },
    Family {
        names: &["new-localuser", "remove-localuser", "set-localuser", "add-localgroupmember"],
        deed: Deed::Privilege, what: "changes the machine's accounts",
    },
    Family {
        names: &["install-module", "install-package", "install-script", "install-psresource"],
        deed: Deed::Install, what: "installs a package",
    },
    Family {
        names: &["publish-module", "publish-script", "publish-psresource", "publish-az*", "new-azresourcegroupdeployment"],
        deed: Deed::Deploy, what: "deploys or publishes",
    },
    Family {
        names: &[
            "remove-az*", "remove-s3*", "remove-ec2*", "remove-rds*", "remove-ddb*", "remove-cfn*", "remove-gc*",
            "remove-vm", "remove-aduser", "remove-mailbox", "clear-recyclebin",
        ],
        deed: Deed::DataLoss, what: "deletes data for good",
    },
    Family {
        names: &["get-secret", "get-azkeyvaultsecret", "get-secsecretvalue", "get-azaccesstoken", "get-azstorageaccountkey"],
        deed: Deed::PrintsSecret, what: "a stored credential",
    },
];

pub fn find(name: &str) -> Option<&'static Cmdlet> {
    let is_named = |known: &&str| known.eq_ignore_ascii_case(name);
    CMDLETS
        .iter()
        .find(|cmdlet| is_named(&cmdlet.name) || cmdlet.also.iter().any(is_named))
}

impl Session<'_, '_> {
    /// The output, if the cmdlet is in one of the families.
    pub(super) fn by_verb_and_noun(&mut self, name: &Value, words: &[Word]) -> Option<Objects> {
        let lower = name.to_lowercase();
        let fits = |pattern: &&str| crate::base::wildcard::covers(pattern, &lower);
        let family = FAMILIES
            .iter()
            .find(|family| family.names.iter().any(fits))?;
        self.note_cmdlet(name.clone(), words);
        if family.deed == Deed::PrintsSecret {
            return Some(vec![
                Value::data().tainted(Taint::Secret(family.what.into())),
            ]);
        }
        if !binding::bind(words, &[], &[], &[]).has(&["WhatIf", "wi"]) {
            self.deed(family.deed, format!("`{}` {}", name.shown(), family.what));
        }
        Some(Vec::new())
    }
}

fn set_location(session: &mut Session, bound: &Bound) -> Objects {
    session.enter(bound.all_or_input(&["Path", "LiteralPath"]).first());
    Vec::new()
}

fn push_location(session: &mut Session, bound: &Bound) -> Objects {
    session.push_folder(bound.all_or_input(&["Path", "LiteralPath"]).first());
    Vec::new()
}

fn pop_location(session: &mut Session, _: &Bound) -> Objects {
    session.pop_folder();
    Vec::new()
}

fn write_host(session: &mut Session, bound: &Bound) -> Objects {
    session
        .displayed
        .extend(bound.all_or_input(&["InputObject"]));
    Vec::new()
}

fn select_object(_: &mut Session, bound: &Bound) -> Objects {
    let properties = bound.all(&["Property", "ExpandProperty"]);
    let is_name = |property: &Value| matches!(property.to_lowercase().as_str(), "name" | "key");
    let mut objects = bound.input.clone().unwrap_or_default();
    // The names of variables are no secret.
    if !properties.is_empty() && properties.iter().all(is_name) {
        objects
            .iter_mut()
            .for_each(|object| object.taint = Taint::None);
    }
    items::narrowed(objects, &[])
}

fn get_command(_: &mut Session, bound: &Bound) -> Objects {
    let name = text_of(&bound.all(&["Name"]));
    vec![name.with_text(format!("{UNKNOWN}/{}", name.text))]
}

fn invoke_expression(session: &mut Session, bound: &Bound) -> Objects {
    session.run_text(&Value::join(&bound.all_or_input(&["Command"]), "\n"))
}

fn invoke_web_request(session: &mut Session, bound: &Bound) -> Objects {
    let mut arguments = bound.all(&["Uri"]);
    for method in bound.all(&["Method"]) {
        arguments.extend(["-X".into(), method.with_text(method.to_uppercase())]);
    }
    if bound.has(&["Body"]) {
        arguments.extend(["--data-raw".into(), text_of(&bound.all(&["Body"]))]);
    }
    for file in bound.all(&["OutFile"]) {
        arguments.extend(["-o".into(), session.plain_path(&file)]);
    }
    for file in bound.all(&["InFile"]) {
        arguments.extend(["-T".into(), session.plain_path(&file)]);
    }
    session.run_like(&["curl"], &arguments, None)
}

/// The arguments become one line, which the program splits as cmd would.
fn start_process(session: &mut Session, bound: &Bound) -> Objects {
    if bound.is("Verb", "runas") {
        session.deed(
            Deed::Privilege,
            "`Start-Process -Verb RunAs` runs as an administrator".to_owned(),
        );
    }
    let program = text_of(&bound.all(&["FilePath"]));
    let program = program.with_text(format!("\"{}\"", program.text));
    let line = text_of(&[vec![program], bound.all(&["ArgumentList", "Args"])].concat());
    session.push_folder(bound.all(&["WorkingDirectory"]).first());
    session.language = Language::Cmd;
    session.run_text(&line);
    session.language = Language::PowerShell;
    session.pop_folder();
    Vec::new()
}

/// A process is known by its name, if it was found by that.
fn get_process(_: &mut Session, bound: &Bound) -> Objects {
    match bound.has(&["Name"]) {
        true => bound.all(&["Name"]),
        false => vec![Value::unknown(Doubt::Harmless)],
    }
}

fn stop_process(session: &mut Session, bound: &Bound) -> Objects {
    let is_name = |name: &&Value| name.known().is_some() && name.parse::<u32>().is_err();
    for name in bound
        .all_or_input(&["Name", "ProcessName"])
        .iter()
        .filter(is_name)
    {
        session.run_like(&["pkill"], std::slice::from_ref(name), None);
    }
    Vec::new()
}

fn invoke_sqlcmd(session: &mut Session, bound: &Bound) -> Objects {
    let mut arguments = Vec::new();
    for query in bound.all(&["Query"]) {
        arguments.extend(["-Q".into(), query]);
    }
    for file in bound.all(&["InputFile"]) {
        arguments.extend(["-i".into(), session.plain_path(&file)]);
    }
    session.run_like(&["sqlcmd"], &arguments, None)
}

fn set_execution_policy(session: &mut Session, bound: &Bound) -> Objects {
    if !bound.is("Scope", "process") {
        session.deed(
            Deed::Privilege,
            "`Set-ExecutionPolicy` changes which scripts may run".to_owned(),
        );
    }
    Vec::new()
}
