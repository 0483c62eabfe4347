(class_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @interface
(annotation_type_declaration name: (_) @name) @interface
(enum_declaration name: (_) @name) @enum

(method_declaration name: (_) @name) @method
(constructor_declaration name: (_) @name) @method
(compact_constructor_declaration name: (_) @name) @method
(annotation_type_element_declaration name: (_) @name) @method

(enum_constant name: (_) @name) @field
(field_declaration declarator: (variable_declarator name: (_) @name) @field)
(variable_declarator name: (_) @name) @variable

(import_declaration [(identifier) (scoped_identifier)] @from) @import
