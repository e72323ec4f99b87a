use super::{Draft, Rule, Sink};
use crate::base::finding::Level;
use crate::rules::subject::{CommittedFile, Stage, Subject};
use crate::secrets::files;

pub static RULE: Rule = Rule {
    id: "secret-file",
    level: Level::Deny,
    finds: "`.env`, a private key or a credential store being committed",
    example: "```diff
--- .env
+DATABASE_HOST=db.internal
```",
    page: "\
Files such as `.env`, `id_rsa` and `.netrc` exist to hold secrets, so they stay out of the repository \
whatever they hold today. Templates (`.example`, `.sample`, `.template`, `.dist`, `.defaults`, \
`.schema`), public keys and certificates pass. Other files are judged by their content: `.pem` and `.key`, \
`.env.production` and its like, and what lies in a folder such as `secrets` or `.aws`. So is every file under \
`check --all`. An env file for development or tests, such as `.env.test`, passes with stock passwords and warns with \
weak ones. Editing a file that was already committed passes; what the edit adds still goes through `secret`. Among a \
project's tests and fixtures, the rule only warns.

Run `git rm --cached .env`, add the file to `.gitignore`, and commit a `.env.example` without the values. \
`secrets.files` adds names, and `secrets.not-files` exempts them.",
    check,
};

fn check(subject: &Subject, sink: &mut Sink) {
    let Subject::File(file) = subject else { return };
    let settings = &sink.policy.secrets;
    let Some(kind) = files::classify(file.path, settings) else {
        return;
    };
    if settings.ignore_paths.matches(file.path) || was_already_committed(file, sink) {
        return;
    }
    let is_new = file.stage != Stage::Existing;
    let Some(ceiling) = files::weigh(kind, file.path, (file.content)().as_deref(), is_new) else {
        return;
    };

    let message = format!("{} is being committed", kind.describe());
    let help = match file.stage {
        Stage::Uncommitted => {
            "Its values would be readable in history. Add it to `.gitignore`, unstage it with `git rm --cached`, and commit a template without the values."
        }
        _ => {
            "Its values stay readable in history. Rotate them, rewrite history without the file, and add it to `.gitignore`."
        }
    };
    let help = format!("{help} If it holds no secret, list it in `secrets.not-files`.");
    let draft = Draft::new(message, help)
        .path(file.path)
        .commit(file.stage.commit_id())
        .at_most(ceiling);
    let proposed = &sink.policy.proposed;
    let excused = proposed.not_files.matches(file.path) || proposed.ignore_paths.matches(file.path);
    sink.push(if excused {
        draft.at_most(Level::Ask)
    } else {
        draft
    });
}

fn was_already_committed(file: &CommittedFile, sink: &Sink) -> bool {
    (file.earlier)().is_some_and(|(path, content)| {
        let kind = files::classify(&path, &sink.policy.secrets);
        kind.is_some_and(|kind| files::weigh(kind, &path, content.as_deref(), true).is_some())
    })
}
