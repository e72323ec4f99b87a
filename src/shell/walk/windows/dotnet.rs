//! Properties and methods, among them those of .NET that do what a cmdlet does.

use super::{Objects, Session, derived_from, measure, text_of};
use crate::shell::effect::Deed;
use crate::shell::parse::windows::syntax::Node;
use crate::shell::value::{Taint, Value};

impl Session<'_, '_> {
    pub(super) fn member(&mut self, object: &Node, name: &str, arguments: &[Node]) -> Objects {
        let objects = self.evaluate(object);
        if let ("foreach" | "where", [Node::Block(body)]) = (name, arguments) {
            let output = self.for_each("_", objects.clone(), body);
            return if name == "where" {
                super::items::narrowed(objects, &[])
            } else {
                output
            };
        }
        let arguments: Objects = arguments
            .iter()
            .map(|node| text_of(&self.evaluate(node)))
            .collect();
        match object {
            Node::Type(class) => self.static_member(class, name, &arguments),
            _ => self.member_of(objects, name, &arguments),
        }
    }

    pub(super) fn member_of(
        &mut self,
        objects: Objects,
        name: &str,
        arguments: &[Value],
    ) -> Objects {
        match (name, arguments) {
            (
                "fullname" | "path" | "pspath" | "providerpath" | "source" | "tostring" | "trim",
                [],
            ) => objects,
            ("name" | "key" | "keys" | "id", []) => {
                let without_value = |object: Value| object.tainted(Taint::None);
                objects.into_iter().map(without_value).collect()
            }
            ("count" | "length" | "statuscode" | "startswith" | "endswith" | "contains", _) => {
                measure()
            }
            // Other objects have this method too.
            ("delete", _)
                if objects
                    .iter()
                    .all(|it| it.files.is_some() || it.glob.is_some()) =>
            {
                self.delete_files(&objects, !arguments.is_empty())
            }
            ("downloadstring" | "downloaddata" | "getstringasync", [url]) => {
                self.run_like(&["curl"], std::slice::from_ref(url), None)
            }
            ("downloadfile", [url, file]) => {
                self.run_like(&["curl", "-o"], &[self.plain_path(file), url.clone()], None)
            }
            ("uploadfile", [url, .., file]) => {
                self.run_like(&["curl", "-T"], &[self.plain_path(file), url.clone()], None)
            }
            _ => derived_from(&[&objects[..], arguments].concat()),
        }
    }

    fn static_member(&mut self, class: &str, name: &str, arguments: &[Value]) -> Objects {
        let paths: Objects = arguments.iter().map(|path| self.plain_path(path)).collect();
        let first_path = paths.get(..1).unwrap_or_default();
        match (class, name, arguments) {
            ("io.file", "delete", _) => self.delete_files(first_path, false),
            ("io.directory", "delete", [_, _]) => self.delete_files(first_path, true),
            (
                "io.file",
                "readalltext" | "readalllines" | "readallbytes" | "readlines" | "opentext",
                _,
            ) => self.run_like(&["cat", "--"], first_path, None),
            ("io.file", _, [_, content, ..])
                if name.starts_with("write") || name.starts_with("append") =>
            {
                self.write_files(
                    first_path,
                    std::slice::from_ref(content),
                    name.starts_with("append"),
                );
                Vec::new()
            }
            ("io.file", "copy", _) => self.transfer(&["cp", "--"], first_path, paths.get(1)),
            ("io.file" | "io.directory", "move", _) => {
                self.transfer(&["mv", "--"], first_path, paths.get(1))
            }
            ("io.path", "combine" | "join" | "getfullpath", _) => vec![Value::join(&paths, "/")],
            ("io.path", "gettemppath", _) => vec![Value::join(
                &[text_of(&self.variable("ENV:TEMP")), "/".into()],
                "",
            )],
            ("environment", "getenvironmentvariables", _) => vec![Value::whole_environment()],
            ("environment", "getenvironmentvariable", [variable, ..]) => {
                self.variable(&format!("ENV:{}", variable.to_uppercase()))
            }
            ("environment", "setenvironmentvariable", [variable, value, ..]) => {
                self.assign(
                    &format!("ENV:{}", variable.to_uppercase()),
                    vec![value.clone()],
                );
                Vec::new()
            }
            ("environment", "getfolderpath", [folder])
                if folder.eq_ignore_ascii_case("userprofile") =>
            {
                self.variable("HOME")
            }
            ("scriptblock", "create", [text]) if text.taint == Taint::Downloaded => {
                self.deed(
                    Deed::RemoteCode,
                    "this runs a downloaded script unread".to_owned(),
                );
                Vec::new()
            }
            ("scriptblock", "create", [text]) => self.run_text(text),
            ("string", "isnullorempty" | "isnullorwhitespace", _) | (_, "exists", _) => measure(),
            _ => derived_from(arguments),
        }
    }
}
