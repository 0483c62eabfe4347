//! Where trees get their memory.

use libmimalloc_sys::{mi_calloc, mi_free, mi_malloc, mi_realloc};

/// A tree is a great many small blocks. mimalloc keeps them together, and returns them to the system when they are
/// freed. Must come before any other use of tree-sitter.
pub fn use_own_allocator() {
    let allocator = tree_sitter::Allocator { malloc: mi_malloc, calloc: mi_calloc, realloc: mi_realloc, free: mi_free };
    // SAFETY: the four are of one family, and `main` calls this before it starts a thread or a parser.
    unsafe { tree_sitter::set_allocator(Some(allocator)) }
}
