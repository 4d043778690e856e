#!/usr/bin/env python3
"""Opens pages in headless Chromium, and prints as JSON what each one did and showed."""

import argparse
import base64
import contextlib
import fcntl
import json
import os
import select
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Message = dict[str, Any]

PATIENCE_S = 180  # It only ends a test that has failed.
PHONE, DESKTOP = 390, 1280
FLAGS = ['--headless', '--disable-gpu', '--disable-quic', '--no-first-run',
         '--disable-background-networking', '--disable-component-update', '--disable-sync',
         '--disable-dev-shm-usage', '--hide-scrollbars', '--remote-debugging-pipe']
CONTENTS = '''({
    text: document.body.textContent,
    tags: [...new Set([...document.querySelectorAll('*')].map(each => each.localName))],
    attributes: [...new Set([...document.querySelectorAll('*')]
        .flatMap(each => each.getAttributeNames()))],
    dead_links: [...document.links].map(link => link.getAttribute('href'))
        .filter(target => !document.getElementById(target.slice(1))),
    width: document.documentElement.scrollWidth})'''


class Browser:
    """Speaks the DevTools protocol: JSON messages, each ended by a zero byte."""

    def __init__(self, commands: int, answers: int) -> None:
        self.commands = commands
        self.answers = answers
        self.unread = b''
        self.calls = 0
        self.session = ''
        self.events: list[Message] = []

    def receive(self) -> Message:
        while b'\0' not in self.unread:
            if not select.select([self.answers], [], [], PATIENCE_S)[0]:
                raise TimeoutError('Chromium does not answer')
            more = os.read(self.answers, 1 << 20)
            if not more:
                raise EOFError('Chromium has ended')
            self.unread += more
        text, self.unread = self.unread.split(b'\0', 1)
        message: Message = json.loads(text)
        if 'method' in message:
            self.events.append(message)
        return message

    def call(self, method: str, **parameters: object) -> Message:
        self.calls += 1
        command: Message = {'id': self.calls, 'method': method, 'params': parameters}
        if self.session:
            command['sessionId'] = self.session
        os.write(self.commands, json.dumps(command).encode() + b'\0')
        while (message := self.receive()).get('id') != self.calls:
            pass
        if 'error' in message:
            raise RuntimeError(f'{method}: {message["error"]}')
        result: Message = message['result']
        return result

    def told(self, method: str) -> list[Message]:
        return [event['params'] for event in self.events if event['method'] == method]

    def evaluate(self, expression: str) -> Any:
        answer = self.call('Runtime.evaluate', expression=expression, returnByValue=True)
        if 'exceptionDetails' in answer:
            raise RuntimeError(f'{expression}: {answer["exceptionDetails"]}')
        return answer['result'].get('value')

    def open_tab(self) -> None:
        target = self.call('Target.createTarget', url='about:blank')['targetId']
        attached = self.call('Target.attachToTarget', targetId=target, flatten=True)
        self.session = attached['sessionId']
        for domain in ('Page', 'Runtime', 'Log', 'Network'):
            self.call(f'{domain}.enable')
        self.call('Page.setLifecycleEventsEnabled', enabled=True)
        self.call('Emulation.setFocusEmulationEnabled', enabled=True)

    def load(self, address: str) -> None:
        self.events.clear()
        loader = self.call('Page.navigate', url=address)['loaderId']
        while not any(event['name'] == 'load' and event['loaderId'] == loader
                      for event in self.told('Page.lifecycleEvent')):
            self.receive()

    def set_screen(self, width: int, theme: str) -> None:
        self.call('Emulation.setDeviceMetricsOverride', width=width, height=844,
                  deviceScaleFactor=1, mobile=False)
        self.call('Emulation.setEmulatedMedia',
                  features=[{'name': 'prefers-color-scheme', 'value': theme}])


@contextlib.contextmanager
def chromium() -> Iterator[Browser]:
    commands_out, commands_in = os.pipe()
    answers_out, answers_in = os.pipe()

    def hand_over_pipes() -> None:
        # Chromium reads descriptor 3 and writes 4, which either of these may be now.
        ends = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 5) for end in (commands_out, answers_in)]
        os.dup2(ends[0], 3)
        os.dup2(ends[1], 4)

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        command = ['chromium', *FLAGS, f'--user-data-dir={folder}/profile']
        if os.geteuid() == 0:
            command.append('--no-sandbox')  # As root, it does not start otherwise.
        with subprocess.Popen(command, preexec_fn=hand_over_pipes, close_fds=False,
                              start_new_session=True, stdout=subprocess.DEVNULL,
                              env={**os.environ, 'TMPDIR': folder}) as process:
            os.close(commands_out)
            os.close(answers_in)
            try:
                yield Browser(commands_in, answers_out)
            finally:
                os.killpg(process.pid, signal.SIGKILL)


def save_pictures(browser: Browser, stem: Path) -> None:
    for width in (PHONE, DESKTOP):
        for theme in ('light', 'dark'):
            browser.set_screen(width, theme)
            height = browser.evaluate('document.documentElement.scrollHeight')
            whole = {'x': 0, 'y': 0, 'width': width, 'height': height, 'scale': 1}
            picture = browser.call('Page.captureScreenshot', clip=whole, captureBeyondViewport=True)
            Path(f'{stem}-{width}-{theme}.png').write_bytes(base64.b64decode(picture['data']))


def visit(browser: Browser, page: Path, question: str, pictures: Path | None) -> Message:
    address = page.resolve().as_uri()
    browser.set_screen(PHONE, 'light')
    browser.load(address)
    seen: Message = browser.evaluate(CONTENTS)
    seen['answer'] = browser.evaluate(question)
    if pictures:
        save_pictures(browser, pictures / page.stem)
    asked = [event['request']['url'] for event in browser.told('Network.requestWillBeSent')]
    seen['requests'] = [url for url in asked if url != address and not url.startswith('data:')]
    seen['errors'] = [event['entry'] for event in browser.told('Log.entryAdded')
                      if event['entry']['level'] in ('warning', 'error')]
    for method in ('Runtime.consoleAPICalled', 'Runtime.exceptionThrown'):
        seen['errors'] += browser.told(method)
    return seen


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('pages', nargs='+', type=Path)
    parser.add_argument('--ask', default='null', metavar='JAVASCRIPT',
                        help='an expression to evaluate in each page, at the width of a phone')
    parser.add_argument('--pictures', type=Path, metavar='FOLDER',
                        help='save screenshots of both widths in both themes')
    options = parser.parse_args()
    with chromium() as browser:
        browser.open_tab()
        print(json.dumps({str(page): visit(browser, page, options.ask, options.pictures)
                          for page in options.pages}))


if __name__ == '__main__':
    main()
