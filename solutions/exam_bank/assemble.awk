# Puts the questions of the bank into a paper, and prints Markdown. It reads the bank's files, and then the paper with
# is_paper set. With `key` set it adds the answers, and otherwise room to write in.

function fail(message) {
  print "print: " message >"/dev/stderr"
  failed = 1
  exit 2
}

# Returns the sum of the "[2 marks]" in a line.
function marks_in(line,    sum) {
  for (sum = 0; match(line, /\[[0-9]+ marks?\]/); line = substr(line, RSTART + RLENGTH)) sum += substr(line, RSTART + 1)
  return sum
}

function as_html(line,    comment_end) {
  while (match(line, /<!--/) && (comment_end = index(line, "-->")) > RSTART) {
    line = substr(line, 1, RSTART - 1) substr(line, comment_end + 3)
  }
  gsub(/\[[0-9]+ marks?\]/, "<span class=\"marks\">&</span>", line)
  return line "\n"
}

function question(id, number,    text) {
  text = "<section>\n\n## Question " number " <span class=\"marks\">" marks[id] " marks</span>\n"
  if (key) text = text "\n*" id " in the bank. " title[id] "*\n"
  return text asked[id] (key ? "\n<div class=\"answer\">\n" answer[id] "\n</div>\n" : "") "\n</section>\n"
}

{ sub(/\r$/, "") }

!is_paper && FNR == 1 { id = "" }

!is_paper && /^## / {
  id = $2
  if (id in title) fail("the bank has two questions " id)
  title[id] = substr($0, length("## " id " ") + 1)
  is_answer = 0
  next
}

!is_paper && /^### Answer/ {
  is_answer = 1
  next
}

!is_paper && is_answer { answer[id] = answer[id] as_html($0) }

!is_paper && !is_answer {
  asked[id] = asked[id] as_html($0)
  marks[id] += marks_in($0)
  if (!key && marks_in($0) > 0) asked[id] = asked[id] "\n<div class=\"room\" style=\"--marks: " marks_in($0) "\"></div>\n"
}

is_paper && /^ *<!-- *question:/ {
  id = $0
  gsub(/<!-- *question:|-->|[ \t]/, "", id)
  if (!(id in title)) fail("line " FNR " of the paper: the bank has no question `" id "`")
  if (id in is_used) fail("line " FNR " of the paper: question " id " is in it twice")
  is_used[id] = 1
  total += marks[id]
  paper = paper "\n" question(id, ++count)
  next
}

is_paper && key && /^# / { $0 = $0 ": marking key" }

is_paper { paper = paper $0 "\n" }

END {
  if (failed) exit 2
  if (count == 0) fail("the paper has no line such as <!-- question: 1.1 -->")
  gsub(/QUESTIONS/, count, paper)
  gsub(/MARKS/, total, paper)
  printf "%s", paper
}
