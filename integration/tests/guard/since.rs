//! `dryfit check --since`.

use super::{BREAK, committed_shop, sh};
use crate::client::{Project, Ran, run};

fn since(project: &Project, revision: &str) -> Ran {
    let before = project.snapshot();
    let ran = run(&mut project.command(), &["check", "--since", revision], "");
    assert_eq!(project.snapshot(), before, "neither the tree nor git is changed");
    ran
}

#[test]
fn only_new_errors_fail_be_they_in_changed_untracked_or_dependent_files() {
    let project = committed_shop();
    since(&project, "HEAD").exits(0).remarks("no code has changed");
    assert!(sh(&project, "git mv old.py moved.py; sed -i 's/other = 1/other = 2/' moved.py; sed -i 's/$/\\r/' app.py"));
    since(&project, "HEAD").exits(0).remarks("clean (pyright");
    assert!(sh(
        &project,
        &format!(
            "{BREAK}; git commit -am second; echo 'x: str = 1' | tee new.py ignored.py; echo ignored.py > .gitignore"
        )
    ));
    assert_eq!(since(&project, "HEAD").exits(1).prints("new.py:1:").output.lines().count(), 1);
    assert_eq!(since(&project, "main~1").exits(1).prints("new.py:1:").prints("app.py:5:").output.lines().count(), 2);
    run(project.command().current_dir(project.path("shop")), &["check", "--since", "HEAD"], "")
        .exits(1)
        .prints("new.py:1:");
    assert!(sh(&project, "rm new.py shop/price.py"));
    since(&project, "HEAD").exits(1).prints("shop/__init__.py:1:");
}

#[test]
fn a_revision_that_cannot_be_read_is_a_failure() {
    let project = Project::new(&[("a.py", "x: str = 1\n")]);
    since(&project, "HEAD").exits(1).remarks("no git checkout");
    assert!(sh(&project, "git init"));
    since(&project, "HEAD").exits(1).prints("a.py:1:");
    since(&project, "absent").exits(1).remarks("no commit absent");
}

#[test]
fn a_submodule_and_a_sparse_checkout_bring_no_error_of_their_own() {
    let project = committed_shop();
    let script = "git clone . ../library; git -c protocol.file.allow=always submodule add ../library library; \
        git commit -m library; git sparse-checkout set --no-cone '/*' '!/shop/price.py'";
    assert!(sh(&project, script));
    since(&project, "HEAD").exits(0).remarks("no code has changed");
    assert!(sh(&project, &format!("cd library; {BREAK}")));
    since(&project, "HEAD").exits(1).prints("library/app.py:5:");
}

#[test]
fn no_program_of_the_repository_s_configuration_is_run() {
    let project = committed_shop();
    let script = "for key in core.fsmonitor filter.own.clean filter.own.smudge diff.own.textconv diff.external core.pager; do \
        git config $key 'touch ../ran; cat'; done; echo '* filter=own diff=own' > .gitattributes; rm shop/price.py";
    assert!(sh(&project, script));
    since(&project, "HEAD").exits(1).prints("shop/__init__.py:1:");
    assert!(!project.outside("ran").exists());
}

#[test]
fn it_stops_a_commit_from_git_s_own_hook() {
    let project = committed_shop();
    let (home, dryfit) = (project.home(), crate::client::binary().display());
    project.write(
        ".git/hooks/pre-commit",
        format!("#!/bin/sh\nDRYFIT_HOME='{}' exec '{dryfit}' check --since HEAD\n", home.display()),
    );
    assert!(sh(
        &project,
        "cp .git/hooks/pre-commit hook; chmod +x hook; mv hook .git/hooks/pre-commit; echo >> old.py; git commit -am good"
    ));
    assert!(!sh(&project, &format!("{BREAK}; git commit -am bad")));
}
