//! What kind of warning an error of clang's is, where `-Werror` or clang's own default made it one.

use crate::check::Finding;

pub const ONLY_CLANGS: &str = "only clang warns of this";

/// How the names begin, in clang, of the warnings that GCC has too.
const SHARED: &str = "address array-bounds bool-operation c++11-narrowing cast- char-subscripts comment conversion \
    dangling-else delete- deprecated division-by-zero double-promotion empty-body enum-compare extra-semi \
    float- format gnu-anonymous-struct ignored-qualifiers implicit- incompatible- infinite-recursion int-conversion \
    int-to-pointer-cast integer-overflow invalid-offsetof logical- macro-redefined misleading-indentation \
    missing-declarations missing-field-initializers missing-prototypes narrowing nested-anon-types non-virtual-dtor \
    nonnull old-style-cast overflow overloaded-virtual parentheses pedantic pessimizing-move pointer- range-loop- \
    redundant-move reorder return- shadow shift- shorten-64-to-32 sign- sizeof- strict-prototypes suggest-override \
    switch undef uninitialized unknown-pragmas unsequenced unused-but-set- unused-function unused-label \
    unused-local-typedef unused-parameter unused-result unused-value unused-variable vla writable-strings \
    zero-as-null-pointer-constant";

fn name_of(error: &Finding) -> Option<&str> {
    error.code.as_deref()?.strip_prefix("-W")
}

/// GCC spells its own as `-Werror=name`.
pub fn is_clangs_own(error: &Finding) -> bool {
    name_of(error)
        .is_some_and(|name| !name.starts_with("error") && !SHARED.split(' ').any(|start| name.starts_with(start)))
}

/// Any true error may, and the few warnings that a missing declaration or being the main file causes.
pub fn may_come_from_missing_context(error: &Finding) -> bool {
    const WARNINGS: &[&str] =
        &["implicit-function", "implicit-int", "undef", "visibility", "outside-header", "empty-trans", "unused-macros"];
    name_of(error).is_none_or(|name| WARNINGS.iter().any(|part| name.contains(part)))
}
