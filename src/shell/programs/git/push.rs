//! `git push`: which remote branches it would force or delete.

use super::commit::refuse_no_verify;
use crate::base::wildcard;
use crate::git::{self, RefChange, RefUpdate};
use crate::shell::effect::{Deed, Effect};
use crate::shell::programs::{Model, Options};
use crate::shell::value::Value;

pub fn model(model: &mut Model, args: &[Value]) {
    let options = Options::parse(
        args,
        &["-o", "--push-option", "--repo", "--receive-pack", "--exec"],
    );
    if options.has(&["-n", "--dry-run"]) {
        return;
    }
    refuse_no_verify(model, &options);
    if matches!(options.word(0), "heroku" | "dokku") {
        model.does(Deed::Deploy, "deploys to the host behind that remote");
    }
    let forces = options.may_have(&["-f", "--force", "--force-with-lease", "--mirror"]);
    let mut refspecs: Vec<String> = options
        .from(1)
        .iter()
        .map(|refspec| refspec.shown())
        .collect();
    if options.may_have(&["--mirror", "--all", "--branches"]) {
        refspecs.push("*".to_owned());
    } else if refspecs.is_empty() && !options.has(&["--tags"]) {
        refspecs.push("HEAD".to_owned());
    }
    for refspec in &refspecs {
        let (source, destination) = refspec
            .trim_start_matches('+')
            .split_once(':')
            .unwrap_or((refspec, refspec.trim_start_matches('+')));
        let kind = if options.may_have(&["-d", "--delete", "--prune"])
            || source.is_empty() && !destination.is_empty()
        {
            RefChange::Delete
        } else if forces || refspec.starts_with('+') {
            RefChange::Force
        } else {
            continue;
        };
        for branch in branches(model, destination, options.operands.len() < 2) {
            model.described.effects.push(Effect::Push(RefUpdate {
                branch,
                kind,
                is_by_agent: true,
            }));
        }
    }
    if refspecs.is_empty() && forces {
        model.described.effects.push(Effect::Push(RefUpdate {
            branch: "the tags".to_owned(),
            kind: RefChange::Force,
            is_by_agent: true,
        }));
    }
}

fn branches(model: &Model, destination: &str, is_implicit: bool) -> Vec<String> {
    let name = destination
        .trim_start_matches("refs/")
        .trim_start_matches("heads/");
    if name.contains('*') || name.is_empty() {
        let protected = model
            .workspace
            .settings
            .protected_branches
            .patterns
            .iter()
            .filter(|branch| name.is_empty() || wildcard::matches(name, branch));
        return protected
            .take(1)
            .cloned()
            .chain([name.to_owned()])
            .collect();
    } else if !matches!(name, "HEAD" | "@") {
        return vec![name.to_owned()];
    }
    let Some((cwd, current)) = model
        .cwd
        .as_deref()
        .and_then(|cwd| Some((cwd, model.current_branch()?)))
    else {
        return vec!["HEAD".to_owned()];
    };
    let follows_upstream = is_implicit
        && git::setting(cwd, "push.default")
            .is_some_and(|mode| mode == "upstream" || mode == "tracking");
    let upstream = follows_upstream
        .then(|| git::setting(cwd, &format!("branch.{current}.merge")))
        .flatten();
    vec![upstream.map_or(current, |name| {
        name.trim_start_matches("refs/heads/").to_owned()
    })]
}
