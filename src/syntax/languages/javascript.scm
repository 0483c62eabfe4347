; Shared with TypeScript.
(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(method_definition name: (_) @name) @method
(class_declaration name: (_) @name) @class

(variable_declarator name: (identifier) @name value: (class body: (_) @body)) @class
(variable_declarator
  name: (identifier) @name
  value: (call_expression
    function: (_) @_wrapper
    arguments: (arguments . [(arrow_function) (function_expression)] @value))
  (#match? @_wrapper "^(React\\.)?(memo|forwardRef|useCallback)$")) @variable
(variable_declarator name: (identifier) @name) @variable

(export_statement
  declaration: (_
    (variable_declarator
      name: (_
        [(identifier) @name
         (shorthand_property_identifier_pattern) @name
         (pair_pattern value: (identifier) @name)
         (rest_pattern (identifier) @name)
         (_ left: [(identifier) (shorthand_property_identifier_pattern)] @name)])) @variable))

(export_statement "default" @name value: (class body: (_) @body)) @class
(export_statement "default" @name value: (_)) @variable
(assignment_expression
  left: (member_expression object: (_) @owner property: (_) @name)
  right: [(arrow_function) (function_expression) (generator_function) (object) (array)] @value) @variable
(assignment_expression left: (_) right: (class name: (_) @name body: (_) @body)) @class

; A block of tests, such as `it("adds", () => {})` or `describe.each(rows)("adds", function () {})`.
(call_expression
  function: [(identifier) @_tester
             (member_expression object: (identifier) @_tester)
             (call_expression function: (member_expression object: (identifier) @_tester))]
  arguments: (arguments . [(string) (template_string)] @name [(arrow_function) (function_expression)] @value)
  (#any-of? @_tester "describe" "it" "test" "suite" "context" "bench")) @variable

(pair key: (_) @name) @key
(object (shorthand_property_identifier) @name @key)
(array (_) @element)

(import_statement source: (_) @from) @import
(export_statement source: (_) @from) @import
(program
  (_
    (variable_declarator
      value: (call_expression function: (identifier) @_require arguments: (arguments . (string) @from)))
    (#eq? @_require "require")) @import)
(expression_statement
  (call_expression function: (identifier) @_require arguments: (arguments . (string) @from))
  (#eq? @_require "require")) @import
