(block_sequence_item) @element
(flow_sequence (_) @element)
(block_mapping_pair key: (_) @name) @key
(flow_pair key: (_) @name) @key
(flow_mapping (flow_node) @name @key)
