// The server's status page.

abstract class Panel {
  abstract render(): string;
}

class QueuePanel extends Panel {
  constructor(private waiting: number) {
    super();
  }

  render(): string {
    return `${this.waiting} waiting`;
  }
}

class Clock {
  // No panel, so a rename of the panels' method leaves this namesake alone.
  render(zone: string): string {
    return new Date().toLocaleTimeString("en", { timeZone: zone });
  }
}

export function statusPage(waiting: number): string {
  const panel: Panel = new QueuePanel(waiting);
  return `${new Clock().render("UTC")}: ${panel.render()}`;
}
