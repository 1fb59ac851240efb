-- For wrk: posts the body in BODY, with {ID} replaced at random, and counts wrong answers.
local before, after = os.getenv("BODY"):match("(.*){ID}(.*)")
local highest = tonumber(os.getenv("HIGHEST_ID"))
local threads = {}
wrong = 0

function setup(thread)
  table.insert(threads, thread)
end

function request()
  return wrk.format("POST", nil, nil, before .. math.random(highest) .. after)
end

function response(status, _, body)
  if status ~= 200 or not body:find("@example.org", 1, true) then
    wrong = wrong + 1
  end
end

function done(summary, latency)
  local failed = summary.errors.connect + summary.errors.read + summary.errors.write + summary.errors.timeout
  for _, thread in ipairs(threads) do
    failed = failed + thread:get("wrong")
  end
  print(string.format("RESULT %f %d %f", summary.requests / summary.duration * 1e6, failed, latency:percentile(99) / 1000))
end
