//! How C# projects name and place their files.

use crate::source::conventions::{Conventions, Platform};

pub const CONVENTIONS: Conventions = Conventions {
    platform: Platform("dotnet"),
    manifests: &["*.csproj"],
    is_config: |file| file.stem == "AssemblyInfo",
    usual_test: |stem, _| format!("{stem}Tests.cs"),
    ..Conventions::DEFAULT
};
