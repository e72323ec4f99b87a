use super::{Rule, Sink};
use crate::base::finding::Level;
use crate::rules::subject::Subject;
use crate::shell::programs::Deed;

pub static RULE: Rule = Rule {
    id: "data-loss",
    level: Level::Ask,
    finds: "database resets and deletions in the cloud",
    example: "```sh\npsql -c 'DROP TABLE orders'\n```",
    page: "\
No checkout brings back a database or a cloud resource. `prisma migrate reset`, `DROP TABLE` given to a SQL \
client, `terraform destroy`, `kubectl delete`, `aws s3 rm` and `docker volume rm` are of this kind. Plans and \
dry runs pass, and so does a database that is named for tests, as in `RAILS_ENV=test rails db:reset`.

Rehearse with the tool's plan or dry run, and let the person confirm the target.",
    check,
};

fn check(subject: &Subject, sink: &mut Sink) {
    sink.report_deed(subject, Deed::DataLoss, "No checkout brings that back. Rehearse with the tool's plan or dry run, and have the person confirm the target.");
}
