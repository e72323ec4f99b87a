//! The subcommands of database, storage and hosting tools that lose data or expose it.

use super::usage::{self, ANY, Usage};
use super::{Model, data_stores};
use crate::shell::effect::{Deed, Effect};

#[rustfmt::skip]
const DATABASE_RESETS: &[Usage] = &[
    Usage { programs: &["rails", "rake"], nouns: &["db"], options: &["VERSION=0"], ..ANY },
    Usage {
        programs: &["rails", "rake"],
        nouns: &["db"],
        verbs: &["truncate_all", "replant"],
        ..ANY
    },
    Usage {
        programs: &["artisan", "sail"],
        nouns: &["migrate", "db"],
        verbs: &["fresh", "refresh", "reset", "wipe"],
        ..ANY
    },
    Usage {
        programs: &["php", "console", "symfony"],
        nouns: &["doctrine"],
        verbs: &["drop"],
        unless: &["--dump-sql"],
        ..ANY
    },
    Usage {
        programs: &["php", "console", "symfony"],
        nouns: &["fixtures"],
        verbs: &["load"],
        unless: &["--append"],
        ..ANY
    },
    Usage {
        programs: &["flask", "alembic", "aerich"],
        nouns: &["downgrade"],
        verbs: &["base"],
        ..ANY
    },
    Usage {
        programs: &["mikro-orm", "typeorm", "ace"],
        nouns: &["schema", "migration", "database", "db"],
        verbs: &["fresh", "drop", "wipe", "reset", "refresh"],
        unless: &["--dump"],
        ..ANY
    },
    Usage {
        programs: &["cargo"],
        nouns: &["sqlx"],
        verbs: &["reset", "drop"],
        unless: &["test", "nextest"],
        ..ANY
    },
    Usage {
        programs: &["sea-orm-cli"],
        nouns: &["migrate"],
        verbs: &["fresh", "refresh", "reset"],
        ..ANY
    },
    Usage { programs: &["migrate"], verbs: &["down"], options: &["-all", "--all"], ..ANY },
    Usage { programs: &["goose"], nouns: &["down-to"], verbs: &["0"], ..ANY },
    Usage { programs: &["atlas"], nouns: &["schema"], verbs: &["clean"], ..ANY },
    Usage { programs: &["dotnet"], nouns: &["database"], verbs: &["0"], ..ANY },
    Usage { programs: &["mix"], verbs: &["ecto.rollback"], options: &["--all"], ..ANY },
    Usage {
        programs: &["wp"],
        nouns: &["db", "site"],
        verbs: &["reset", "drop", "clean", "empty"],
        ..ANY
    },
    Usage { programs: &["drush"], verbs: &["drop", "sql-drop", "site-install"], ..ANY },
    Usage { programs: &["dropuser", "pg_dropcluster", "pg_resetwal"], ..ANY },
    Usage { programs: &["mongoimport"], options: &["--drop"], ..ANY },
    Usage {
        programs: &["influx", "etcdctl", "cockroach"],
        verbs: &["delete", "del", "drop"],
        ..ANY
    },
    Usage {
        programs: &["rabbitmqctl"],
        verbs: &["reset", "force_reset", "purge_queue", "delete_queue", "delete_vhost"],
        ..ANY
    },
    Usage { programs: &["kafka-topics", "kafka-topics.sh"], options: &["--delete"], ..ANY },
    Usage { programs: &["celery"], verbs: &["purge"], ..ANY },
];

#[rustfmt::skip]
const CLOUD_LOSSES: &[Usage] = &[
    Usage { programs: &["gsutil"], nouns: &["rsync"], options: &["-d"], unless: &["-n"], ..ANY },
    Usage {
        programs: &["gcloud"],
        nouns: &["rsync"],
        options: &["--delete-unmatched-destination-objects"],
        ..ANY
    },
    Usage {
        programs: &["rclone"],
        verbs: &["sync", "move", "deletefile", "cleanup"],
        unless: &["-n"],
        ..ANY
    },
    Usage { programs: &["s3cmd"], nouns: &["sync"], options: &["--delete-removed"], ..ANY },
    Usage { programs: &["azcopy", "mc", "b2", "s5cmd"], verbs: &["rm", "rb", "remove"], ..ANY },
    Usage {
        programs: &["azcopy", "mc"],
        nouns: &["sync", "mirror"],
        options: &["--delete-destination", "--remove"],
        ..ANY
    },
    Usage {
        programs: &["restic", "borg", "kopia", "velero"],
        verbs: &["forget", "prune", "delete"],
        unless: &["-n"],
        ..ANY
    },
    Usage {
        programs: &["gcloud", "heroku", "pscale", "neonctl"],
        nouns: &["backups", "backup", "databases", "branches"],
        verbs: &["restore"],
        ..ANY
    },
    Usage { programs: &["heroku"], nouns: &["pg"], verbs: &["push", "copy"], ..ANY },
    Usage { programs: &["bq"], verbs: &["load", "query", "cp"], options: &["--replace"], ..ANY },
    Usage {
        programs: &["aws"],
        verbs: &[
            "schedule-key-deletion", "deregister-image", "deregister-task-definition",
            "close-account",
        ],
        ..ANY
    },
    Usage {
        programs: &["terraform", "tofu", "terragrunt"],
        nouns: &["state"],
        verbs: &["push"],
        ..ANY
    },
    Usage { programs: &["terraform", "tofu", "terragrunt"], verbs: &["force-unlock"], ..ANY },
    Usage { programs: &["kubectl", "oc"], verbs: &["replace"], options: &["--force"], ..ANY },
    Usage { programs: &["nomad"], nouns: &["stop"], options: &["-purge"], ..ANY },
    Usage {
        programs: &["vault", "bao", "consul", "doppler", "infisical", "op"],
        verbs: &["delete", "destroy"],
        ..ANY
    },
    Usage { programs: &["vault", "bao"], nouns: &["secrets", "auth"], verbs: &["disable"], ..ANY },
    Usage {
        programs: &[
            "linode-cli", "scw", "oci", "ibmcloud", "civo", "vultr-cli", "openstack", "cf",
            "render", "koyeb", "modal", "flux",
        ],
        verbs: &["delete", "destroy", "terminate", "uninstall"],
        ..ANY
    },
    Usage {
        programs: &["tea"],
        nouns: &["repo", "project", "release", "variable", "issue"],
        verbs: &["delete", "archive"],
        ..ANY
    },
];

#[rustfmt::skip]
const EXPOSURES: &[Usage] = &[
    Usage {
        programs: &["gh"],
        nouns: &["edit"],
        verbs: &["public"],
        options: &["--visibility"],
        ..ANY
    },
    Usage {
        programs: &["aws"],
        options: &[
            "public-read", "public-read-write", "--acl=public-read", "--publicly-accessible",
        ],
        ..ANY
    },
    Usage {
        programs: &["gsutil", "gcloud"],
        nouns: &["ch", "add-iam-policy-binding"],
        verbs: &["allUsers", "AllUsers", "allAuthenticatedUsers"],
        unless: &["-d"],
        ..ANY
    },
    Usage {
        programs: &["gcloud"],
        nouns: &["add-iam-policy-binding"],
        options: &["--member=allUsers", "--member=allAuthenticatedUsers"],
        ..ANY
    },
];

/// Tools that are no database clients, but pass on SQL that they are given.
#[rustfmt::skip]
const SQL_CARRIERS: &[Usage] = &[
    Usage { programs: &["prisma"], nouns: &["db"], verbs: &["execute"], ..ANY },
    Usage { programs: &["heroku"], nouns: &["pg"], verbs: &["psql"], ..ANY },
    Usage { programs: &["fly", "flyctl", "railway"], verbs: &["connect"], ..ANY },
    Usage {
        programs: &["manage.py", "django-admin", "rails"],
        verbs: &["dbshell", "dbconsole"],
        ..ANY
    },
    Usage {
        programs: &["cockroach", "snow", "dolt", "gcloud"],
        verbs: &["sql", "execute-sql"],
        ..ANY
    },
    Usage { programs: &["supabase", "wp"], nouns: &["db"], verbs: &["query"], ..ANY },
    Usage { programs: &["aws"], verbs: &["execute-statement", "start-query-execution"], ..ANY },
    Usage { programs: &["pscale"], verbs: &["shell"], ..ANY },
    Usage {
        programs: &[
            "mycli", "litecli", "usql", "snowsql", "sqlplus", "clickhouse", "trino", "mysqlsh",
        ],
        ..ANY
    },
];

pub fn model(model: &mut Model) {
    let is_loss = |effect: &Effect| matches!(effect, Effect::Deed(Deed::DataLoss, _));
    if model.described.effects.iter().any(is_loss) {
        return;
    }
    let drops = usage::is_among(model, DATABASE_RESETS)
        || usage::is_among(model, SQL_CARRIERS) && data_stores::drops_in_sql(model);
    if drops && !data_stores::is_throwaway_database(model) {
        model.does(Deed::DataLoss, "drops data from a database");
    } else if usage::is_among(model, CLOUD_LOSSES) {
        model.does(
            Deed::DataLoss,
            "deletes or replaces live resources or their data",
        );
    } else if usage::is_among(model, EXPOSURES) {
        model.does(Deed::Deploy, "opens a live resource to everyone");
    }
}
