// Runs in the Vitest UI's page. Its messages are lists in which an item names another by its index.
{
  const NOTICES = ['Not run', 'Skipped', 'Waiting', 'Running', 'Passed']
  const line = Object.assign(document.createElement('div'), {
    id: 'agent-lab-says',
    role: 'alert',
    title: 'Click to close',
  })
  line.addEventListener('click', () => line.remove())

  const onMessage = ({ data }) => {
    if (!data.startsWith?.('[{"agentLab"')) return
    const [, what, text] = JSON.parse(data)
    if (what === 'reload') return location.reload()
    line.textContent = text
    if (text) document.body.append(line)
    else line.remove()
  }

  // The search is stored only after a pause, so it is read from its box.
  const filter = () => ({
    ...JSON.parse(localStorage.getItem('vitest-ui_task-tree-filter')),
    search: document.querySelector('input[placeholder^="Search"]')?.value,
  })

  // "Rerun filtered" names only files, and all the cases are in one. The filter goes along as its second argument.
  const { send } = WebSocket.prototype
  WebSocket.prototype.send = function (text) {
    this.addEventListener('message', onMessage)
    const items = JSON.parse(text)
    if (items[items[0].m] === 'rerun') items[items[0].a][1] = String(items.push(JSON.stringify(filter())) - 1)
    send.call(this, JSON.stringify(items))
  }

  // A notice comes as an error, and should not look like one.
  new MutationObserver(() => {
    for (const box of document.querySelectorAll('[bg="red-500/10"], [class*="bg-red-500/10"]')) {
      box.toggleAttribute('data-agent-lab-notice', NOTICES.includes(box.querySelector('pre > b')?.textContent))
    }
  }).observe(document, { childList: true, characterData: true, subtree: true })
}
