" Lua cannot define a Vimscript function, nor take a Funcref, which therefore waits here under a number.
let s:callbacks = get(s:, 'callbacks', {})
let s:last = get(s:, 'last', 0)

function! LlmAskUserQuestion(input, callback = v:null) abort
  if type(a:callback) == v:t_func
    let s:last += 1
    let s:callbacks[s:last] = a:callback
    call v:lua.require'lazy_llm.questions'.ask_for_vimscript(a:input, expand('<SID>') .. 'answered', s:last)
  else
    call v:lua.require'lazy_llm.questions'.ask(a:input, a:callback)
  endif
endfunction

function! s:answered(number, output) abort
  call call(remove(s:callbacks, a:number), [a:output])
endfunction
