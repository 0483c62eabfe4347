; What TypeScript adds to javascript.scm.
(function_signature name: (_) @name) @function
(abstract_class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @interface
(enum_declaration name: (_) @name) @enum
(type_alias_declaration name: (_) @name value: (object_type) @body) @type
(type_alias_declaration name: (_) @name) @type
(internal_module name: [(identifier) @name (nested_identifier object: (_) @owner property: (_) @name)]) @module
(module name: (_) @name) @module

; A field that holds a function declares its parameters.
(public_field_definition name: (_) @name type: (_ (function_type parameters: (_) @parameters))) @field
(interface_body (property_signature name: (_) @name type: (_ (function_type parameters: (_) @parameters))) @field)
(type_alias_declaration
  value: (object_type (property_signature name: (_) @name type: (_ (function_type parameters: (_) @parameters))) @field))

(public_field_definition name: (_) @name) @field
(abstract_method_signature name: (_) @name) @method
(class_body (method_signature name: (_) @name) @method)
(interface_body [(method_signature name: (_) @name) @method (property_signature name: (_) @name) @field])
(type_alias_declaration
  value: (object_type [(method_signature name: (_) @name) @method (property_signature name: (_) @name) @field]))
(enum_body name: (_) @name @field)
(enum_assignment name: (_) @name) @field

(import_statement (import_require_clause source: (_) @from)) @import
