(function_definition name: (_) @name) @function
(class_definition name: (_) @name) @class
(type_alias_statement left: (type [(identifier) @name (generic_type . (identifier) @name)])) @type

(assignment left: (identifier) @name right: (_) @value) @variable
(assignment left: (identifier) @name !right) @variable
(assignment
  left: [(pattern_list (identifier) @name) (tuple_pattern (identifier) @name) (list_pattern (identifier) @name)]) @variable

(pair key: (_) @name) @key
(list (_) @element)
(tuple (_) @element)
(set (_) @element)

(import_statement name: [(dotted_name) @from (aliased_import name: (_) @from)] @entry) @import
(import_from_statement module_name: (_) @from) @import
(future_import_statement "__future__" @from) @import
