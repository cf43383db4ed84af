#include "plugin/data/member_table.h"

#include "format/members.h"
#include "plugin/analysis/owners.h"
#include "plugin/data/declared.h"
#include "plugin/data/dynamic.h"
#include "plugin/gcc/places.h"

namespace gpuld {

static bool is_descriptor_type(tree type) {
  return TREE_CODE(type) == RECORD_TYPE && is_descriptor(create_tmp_var_raw(type));
}

tree element_type_of(tree type) {
  return strip_array_types(is_descriptor_type(type) ? descriptor_element_type(type) : type);
}

namespace {

class TableBuilder {
public:
  std::vector<member_record> records;

  TableBuilder(bool all, const std::set<tree> &fields, const std::set<tree> &others)
      : has_all(all), used(fields), left(others) {}

  // Returns the type's index, or -1.
  int64_t add_type(tree type, bool is_variable) {
    type = TYPE_MAIN_VARIANT(type);
    std::set<tree> visited;
    if (!has_members(type, is_variable, visited))
      return -1;
    if (indices.count(type))
      return indices[type];
    std::vector<tree> fields;
    for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field))
      if (is_followed(field, is_variable) || (visited.clear(), embeds_members(field, visited)))
        fields.push_back(field);
    size_t at = records.size();
    indices[type] = static_cast<int64_t>(at);
    records.push_back({MEMBER_TYPE, static_cast<int64_t>(fields.size()), int_size_in_bytes(type), -1});
    records.resize(at + 1 + fields.size());
    for (tree field : fields) {
      member_record record = describe(field);
      records[++at] = record;
    }
    return indices[type];
  }

private:
  bool has_all;
  const std::set<tree> &used, &left;
  std::map<tree, int64_t> indices;

  bool is_followed(tree field, bool is_variable) const {
    tree type = TREE_TYPE(field);
    if (!DECL_NAME(field) || id_equal(DECL_NAME(field), "_vptr") ||
        !(is_descriptor_type(type) ||
          (POINTER_TYPE_P(type) && (int_size_in_bytes(TREE_TYPE(type)) > 0 || length_field(field)))))
      return false;
    bool is_object = id_equal(DECL_NAME(field), "_data") && (is_variable || !is_class_pointer(DECL_CONTEXT(field)));
    return is_among(field, used) ||
           (has_all && !is_among(field, left) && (is_object || lang_hooks.decls.omp_allocatable_p(field)));
  }

  // A target's type is a variant, with fields of its own.
  static bool is_among(tree field, const std::set<tree> &fields) {
    return std::any_of(fields.begin(), fields.end(), [&](tree other) {
      return DECL_NAME(other) == DECL_NAME(field) &&
             TYPE_MAIN_VARIANT(DECL_CONTEXT(other)) == TYPE_MAIN_VARIANT(DECL_CONTEXT(field));
    });
  }

  bool embeds_members(tree field, std::set<tree> &visited) const {
    return !is_descriptor_type(TREE_TYPE(field)) && !(is_class_container(TREE_TYPE(field)) && is_among(field, left)) &&
           has_members(strip_array_types(TREE_TYPE(field)), false, visited);
  }

  bool has_members(tree type, bool is_variable, std::set<tree> &visited) const {
    if (TREE_CODE(type) != RECORD_TYPE || int_size_in_bytes(type) <= 0 || !visited.insert(type).second)
      return false;
    for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field))
      if (is_followed(field, is_variable) || embeds_members(field, visited))
        return true;
    return false;
  }

  member_record describe(tree field) {
    tree type = TREE_TYPE(field), target = POINTER_TYPE_P(type) ? TREE_TYPE(type) : type;
    member_record record = {MEMBER_EMBEDDED, int_byte_position(field), int_size_in_bytes(target),
                            add_type(element_type_of(target), false)};
    if (id_equal(DECL_NAME(field), "_data")) {
      record.kind = MEMBER_CLASS;
      record.extent = is_descriptor_type(type) ? descriptor_rank(type) : 0;
    } else if (is_descriptor_type(type)) {
      record.kind = lang_hooks.decls.omp_allocatable_p(field) ? MEMBER_ALLOCATABLE : MEMBER_POINTER;
      record.extent = descriptor_rank(type);
    } else if (POINTER_TYPE_P(type)) {
      record.kind = length_field(field) ? MEMBER_STRING : MEMBER_SCALAR;
      record.extent = length_field(field) ? int_byte_position(length_field(field)) : record.extent;
    }
    return record;
  }
};

} // namespace

tree constant_table(const std::vector<tree> &values) {
  vec<constructor_elt, va_gc> *words = nullptr;
  for (tree value : values)
    CONSTRUCTOR_APPEND_ELT(words, NULL_TREE, fold_convert(long_integer_type_node, value));
  tree table = build_decl(input_location, VAR_DECL, create_tmp_var_name("members"),
                          build_array_type_nelts(long_integer_type_node, words->length()));
  SET_DECL_ASSEMBLER_NAME(table, DECL_NAME(table));
  DECL_INITIAL(table) = build_constructor(TREE_TYPE(table), words);
  TREE_STATIC(DECL_INITIAL(table)) = TREE_CONSTANT(DECL_INITIAL(table)) = 1;
  TREE_STATIC(table) = TREE_READONLY(table) = DECL_ARTIFICIAL(table) = DECL_IGNORED_P(table) = 1;
  varpool_node::finalize_decl(table);
  return fold_convert(const_ptr_type_node, take_address_of(table));
}

tree member_table(tree type, bool has_all, const std::set<tree> &used, const std::set<tree> &left) {
  TableBuilder builder(has_all, used, left);
  if (builder.add_type(type, true) < 0)
    return NULL_TREE;
  std::vector<tree> words;
  for (const member_record &record : builder.records)
    for (int64_t word : {record.kind, record.offset, record.extent, record.type})
      words.push_back(build_int_cst(long_integer_type_node, word));
  return constant_table(words);
}

size_t count_members(tree type, const std::set<tree> &left) {
  const std::set<tree> none;
  TableBuilder builder(true, none, left);
  builder.add_type(type, true);
  return builder.records.size();
}

} // namespace gpuld
