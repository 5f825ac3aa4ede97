-- Edits the open file as a user would, and writes what Neovim showed to seen.json.
local seen = {}

local function findings(count)
  assert(vim.wait(120000, function() return #vim.diagnostic.get(0) == count end), 'no diagnostics came')
  return vim.tbl_map(function(found) return { found.code, found.lnum + 1, found.col + 1 } end, vim.diagnostic.get(0))
end

local function await(condition)
  return assert(vim.wait(120000, condition), 'no answer came')
end

local function hover()
  vim.lsp.buf.hover()
  await(function() return #vim.api.nvim_list_wins() == 2 end)
  local window = vim.api.nvim_list_wins()[2]
  local lines = vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, false)
  vim.api.nvim_win_close(window, true)
  return table.concat(lines, '\n')
end

local function navigate()
  vim.fn.search('bra \\zsRETRY')
  local line = vim.fn.line('.')
  vim.lsp.buf.definition()
  await(function() return vim.fn.line('.') ~= line end)
  seen.definition = vim.fn.getline('.')
  vim.fn.search('%r5')
  seen.register = hover()
end

local function ignore_the_finding()
  local _, line, column = unpack(seen.findings[1])
  vim.fn.cursor(line, column)
  seen.rule = hover()
  vim.ui.select = function(items, _, choose)
    choose(vim.tbl_filter(function(item) return vim.inspect(item):find('ptxlint: ignore', 1, true) end, items)[1])
  end
  vim.lsp.buf.code_action()
  await(function() return vim.bo.modified end)
  seen.comment = vim.fn.getline(line)
end

local finished, failure = pcall(function()
  local is_ptx = vim.fn.expand('%:e') == 'ptx'
  seen.findings = findings(1)
  if is_ptx then navigate() end
  ignore_the_finding()
  if not is_ptx then vim.cmd('write') end
  seen.silenced = findings(0)
end)
seen.failure = not finished and failure or nil
vim.fn.writefile({ vim.json.encode(seen) }, 'seen.json')
vim.cmd('qall!')
