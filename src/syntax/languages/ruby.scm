(method name: (_) @name) @function
(singleton_method object: (_) @owner name: (_) @name) @method
(class name: [(constant) @name (scope_resolution scope: (_)? @owner name: (_) @name)]) @class
(module name: [(constant) @name (scope_resolution scope: (_)? @owner name: (_) @name)]) @module

(assignment
  left: (constant) @name
  right: (call receiver: (constant) @_maker block: (do_block) @body)
  (#any-of? @_maker "Struct" "Class" "Data")) @class
(assignment
  left: [(constant) (identifier)] @name
  right: (call !receiver method: (identifier) @_maker block: (_) @body)
  (#any-of? @_maker "lambda" "proc")) @function
(assignment left: [(constant) (identifier) (class_variable) (global_variable)] @name right: (_) @value) @variable
(assignment left: (scope_resolution scope: (_)? @owner name: (constant) @name) right: (_) @value) @variable
(assignment left: (left_assignment_list (constant) @name)) @variable
(operator_assignment left: (constant) @name operator: "||=" right: (_) @value) @variable
(call
  method: (identifier) @_tester
  arguments: (argument_list . [(string) (constant)] @name)
  block: (_) @body
  (#any-of? @_tester "describe" "context" "it" "specify" "test")) @function
(pair key: (hash_key_symbol) @name value: (lambda)) @key
(call
  !receiver
  method: (identifier) @_attribute
  arguments: (argument_list (simple_symbol) @name)
  (#any-of? @_attribute "attr_reader" "attr_writer" "attr_accessor")) @field

(call
  !receiver
  method: (identifier) @_loader
  arguments: (argument_list (_) @from .)
  (#any-of? @_loader "require" "require_relative" "load" "autoload")) @import
