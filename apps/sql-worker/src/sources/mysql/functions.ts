const listed = (names: string): Set<string> => new Set(names.trim().split(/\s+/));

/** MySQL's and MariaDB's functions that read nothing but their arguments and the clock, and never wait. */
const FUNCTIONS = listed(`
  avg bit_and bit_or bit_xor count group_concat max min std stddev stddev_pop stddev_samp sum var_pop var_samp variance
  any_value grouping median percentile_cont percentile_disc
  cume_dist dense_rank first_value lag last_value lead nth_value ntile percent_rank rank row_number
  cast convert coalesce greatest least if ifnull isnull nullif nvl nvl2 interval
  abs acos asin atan atan2 bit_count ceil ceiling conv cos cot crc32 degrees exp floor ln log log10 log2 mod pi pow power
  radians rand round sign sin sqrt tan truncate
  ascii bin bit_length char char_length character_length chr concat concat_ws elt field find_in_set format from_base64 hex
  insert instr lcase left length locate lower lpad ltrim md5 mid natural_sort_key oct octet_length ord position quote
  regexp_instr regexp_like regexp_replace regexp_substr repeat replace reverse right rpad rtrim sha sha1 sha2 soundex
  space strcmp substr substring substring_index to_base64 to_char trim ucase unhex upper match against
  add_months adddate addtime convert_tz curdate current_date current_time current_timestamp curtime date date_add
  date_format date_sub datediff day dayname dayofmonth dayofweek dayofyear extract from_days from_unixtime get_format hour
  last_day localtime localtimestamp makedate maketime microsecond minute month monthname now period_add period_diff
  quarter sec_to_time second str_to_date subdate subtime sysdate time time_format time_to_sec timediff timestamp
  timestampadd timestampdiff to_days to_seconds unix_timestamp utc_date utc_time utc_timestamp week weekday weekofyear
  year yearweek
  json_array json_array_append json_array_insert json_arrayagg json_compact json_contains json_contains_path json_depth
  json_equals json_exists json_extract json_insert json_keys json_length json_merge_patch json_merge_preserve json_object
  json_objectagg json_overlaps json_pretty json_query json_quote json_remove json_replace json_search json_set json_table
  json_type json_unquote json_valid json_value
  bin_to_uuid is_uuid uuid uuid_to_bin inet_aton inet_ntoa inet6_aton inet6_ntoa is_ipv4 is_ipv6
  point st_area st_asgeojson st_astext st_contains st_distance st_distance_sphere st_geomfromtext st_intersects
  st_latitude st_length st_longitude st_srid st_within st_x st_y`);

/** Keywords and types that a parenthesis may follow. */
const KEYWORDS = listed(`
  all and any as between both by case columns distinct div else escape except exists for from group having in index
  intersect is join key lateral leading like not of on or over partition regexp rlike row select some straight_join then
  trailing union using values when where xor
  bigint binary datetime dec decimal double float int integer nchar numeric tinyint varbinary varchar`);

/** What models bring from PostgreSQL and SQL Server. */
const EQUIVALENTS = new Map([
  ['date_trunc', "DATE_FORMAT(value, '%Y-%m-01') or DATE(value)"],
  ['strftime', 'DATE_FORMAT(value, format)'],
  ['date_part', 'EXTRACT(unit FROM value)'],
  ['to_date', 'STR_TO_DATE(text, format)'],
  ['string_agg', "GROUP_CONCAT(value SEPARATOR ', ')"],
  ['array_agg', 'JSON_ARRAYAGG(value)'],
  ['split_part', 'SUBSTRING_INDEX(text, separator, count)'],
  ['generate_series', 'WITH RECURSIVE'],
  ['filter', 'CASE inside the aggregate'],
  ['age', 'TIMESTAMPDIFF(unit, start, end)'],
  ['getdate', 'NOW()'],
  ['len', 'CHAR_LENGTH(text)'],
]);

export function mayPrecedeParenthesis(word: string): boolean {
  return FUNCTIONS.has(word) || KEYWORDS.has(word);
}

export function isKeyword(word: string): boolean {
  return KEYWORDS.has(word);
}

export function unknownFunction(name: string): string {
  const equivalent = EQUIVALENTS.get(name.toLowerCase());
  return `The function ${name} is not allowed, or does not exist in MySQL.${equivalent ? ` Use ${equivalent}.` : ''}`;
}
