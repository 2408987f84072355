//! Carries out an [`Action`].

use std::rc::Rc;

use super::clients::client::Role;
use super::clients::consumer::{ConsumerState, Held};
use super::clients::work;
use super::net::Network;
use super::net::line::{Line, Settle};
use super::turn::Turn;
use super::{
    Action, Actor, ClientId, EventKind, Health, ProgramId, QueueId, QueueStep, Rules, Settlement, Verb,
    change, faults,
};
use crate::broker::{Method, Reply};
use crate::scenario::{FaultKind, KeepOffset, NodeKind, Problem};

fn refuse<T>(action: &Action, cause: &str) -> Result<T, Problem> {
    let target = if action.target.is_empty() { "the broker" } else { &action.target };
    Err(Problem::new("target", format!("{target} {cause}")))
}

fn unknown_target(action: &Action, kind: &str) -> Problem {
    Problem::new("target", format!("there is no {kind} named \"{}\"", action.target))
}

/// After an error the world is half changed and must be dropped.
pub fn act(net: &mut Network, action: &Action) -> Result<(), Problem> {
    if net.turn.mode.job_bound().is_some() && net.turn.rules != Rules::First && !action.by_search {
        change::restore_consumers(net);
    }
    let outside = net.host.outside.named(&action.target);
    let is_for_a_client = action.action == Verb::Crash
        || matches!(
            action.action.fault().and_then(FaultKind::target_kind),
            Some(NodeKind::Publisher | NodeKind::Consumer)
        );
    if let Some(id) = net
        .host
        .programs
        .id(&action.target)
        .filter(|_| is_for_a_client || matches!(action.action, Verb::Run | Verb::Restart))
    {
        return act_on_program(net, id, action);
    }
    match action.action {
        Verb::ConsumerHang | Verb::WorkFails if !outside.is_empty() => {
            refuse(action, "is a real program, so only its connection can be cut")
        }
        _ if is_for_a_client && !outside.is_empty() => {
            outside.into_iter().for_each(|id| net.cut_outside(id));
            Ok(())
        }
        Verb::ReplicaUp => {
            let id = queue_id(net, action)?;
            if net.host.disks()[id].replicas_down.is_empty() {
                return refuse(action, "has no replica down");
            }
            net.step_queue(id, QueueStep::ReplicaUp { nth: 0 });
            Ok(())
        }
        Verb::Purge | Verb::Get => act_on_queue(net, action),
        Verb::Run => Err(unknown_target(action, "program")),
        Verb::Restart => restart(net, action),
        Verb::Crash => {
            let id = client_id(net, action, "publisher or consumer")?;
            let is_consumer = net.clients[id].as_consumer().is_some();
            let kind = if is_consumer { FaultKind::ConsumerCrash } else { FaultKind::PublisherCrash };
            strike(net, kind, action)
        }
        verb => match verb.fault() {
            Some(kind) => strike(net, kind, action),
            None => act_on_client(net, action),
        },
    }
}

fn act_on_program(net: &mut Network, id: ProgramId, action: &Action) -> Result<(), Problem> {
    let runner = &net.host.programs[id];
    let Some(kind) = action.action.fault().or((action.action == Verb::Crash).then(|| runner.crash_kind()))
    else {
        let on_card = || net.turn.scenario.program(&action.target).map(|program| Rc::new(program.code()));
        net.start_program(id, action.code.clone().or_else(on_card).unwrap_or_default());
        return Ok(());
    };
    if let Some(cause) = runner.immunity(kind) {
        return refuse(action, cause);
    }
    faults::strike(net, kind, Actor::Program(id), action.recover_after_ms);
    Ok(())
}

fn client_id(net: &Network, action: &Action, kind: &str) -> Result<ClientId, Problem> {
    net.clients.id(&action.target).ok_or_else(|| unknown_target(action, kind))
}

fn queue_id(net: &Network, action: &Action) -> Result<QueueId, Problem> {
    net.host.disks().id(&action.target).ok_or_else(|| unknown_target(action, "queue"))
}

fn strike(net: &mut Network, kind: FaultKind, action: &Action) -> Result<(), Problem> {
    let actors = faults::named(net, kind, &action.target);
    if actors.is_empty() {
        let kind = match kind.target_kind() {
            Some(NodeKind::Publisher) => "publisher",
            Some(NodeKind::Consumer) => "consumer",
            _ => "queue",
        };
        return Err(unknown_target(action, kind));
    }
    faults::strike_all(net, kind, actors, action.recover_after_ms).or_else(|cause| refuse(action, cause))
}

fn restart(net: &mut Network, action: &Action) -> Result<(), Problem> {
    client_id(net, action, "publisher or consumer")?;
    net.clients.members(&action.target).to_vec().into_iter().for_each(|id| restart_client(net, id));
    Ok(())
}

fn restart_client(net: &mut Network, id: ClientId) {
    let (client, turn) = net.open(id);
    let line = &mut client.line;
    // A refusal that comes again is news again.
    line.error = None;
    if line.dead.iter().any(|dead| !dead.silent) {
        (line.health, line.back) = (Health::Reconnecting, Some(turn.clock.after(0)));
    } else if line.health != Health::Running {
        net.recover(id);
    }
}

fn act_on_queue(net: &mut Network, action: &Action) -> Result<(), Problem> {
    if net.host.broker().query_queue(&action.target).is_none() {
        queue_id(net, action)?;
    }
    if net.host.is_down() {
        return refuse(action, "is down with the broker");
    }
    let (queue, requeue) = (action.target.clone(), action.requeue.unwrap_or(false));
    let method = match action.action {
        Verb::Purge => Method::QueuePurge { queue },
        _ => Method::BasicGet { queue, no_ack: !requeue },
    };
    match net.administer(method).map_err(|close| Problem::new("target", &*close.reply_text))? {
        Some(Reply::BasicGetOk { delivery, .. }) if requeue => {
            _ = net.administer(Method::BasicReject { delivery_tag: delivery.delivery_tag, requeue });
        }
        Some(Reply::BasicGetOk { delivery, .. }) => {
            let times = net.turn.jobs.work(&delivery.copy, net.turn.effects);
            net.turn
                .effects
                .emit(Some(delivery.copy.label.into()), || EventKind::Worked { client: "".into(), times });
        }
        Some(Reply::BasicGetEmpty) => {
            net.turn.effects.emit(None, || EventKind::NothingToGet { queue: action.target.clone() })
        }
        _ => {}
    }
    Ok(())
}

/// The instance that a button of a fleet is meant for: the one that holds the job, or else the oldest job.
fn holder(net: &Network, action: &Action) -> Option<ClientId> {
    let members = Some(net.clients.members(&action.target)).filter(|members| members.len() > 1)?;
    let candidates = members.iter().filter_map(|id| {
        let (client, consumer) = (&net.clients[*id], net.clients[*id].as_consumer()?);
        let held = consumer.find(action, &net.turn).map(Held::job);
        let repeats = action.action == Verb::AckTwice && action.job.is_none();
        let settled = consumer.last_settled.as_ref().filter(|_| repeats).map(|last| last.job);
        let is_able = !matches!(client.line.health, Health::Crashed | Health::Hung);
        Some(((!is_able, settled.or(held).is_none(), settled.is_none(), held), *id))
    });
    candidates.min().map(|(_, id)| id)
}

fn act_on_client(net: &mut Network, action: &Action) -> Result<(), Problem> {
    let publishing = action.action == Verb::Publish;
    let kind = if publishing { "publisher" } else { "consumer" };
    let id = holder(net, action).map_or_else(|| client_id(net, action, kind), Ok)?;
    let (client, turn) = net.open(id);
    let line = &mut client.line;
    match (&mut client.role, line.health) {
        (_, Health::Crashed) => refuse(action, "has crashed; restart it first"),
        (_, Health::Hung) => refuse(action, "is hung; restart it first"),
        (Role::Publisher(publisher), _) if publishing => {
            publisher.commit(line, 0, turn);
            Ok(())
        }
        (Role::Consumer(consumer), _) if !publishing => consumer.press(action, line, turn),
        _ => Err(unknown_target(action, kind)),
    }
}

impl ConsumerState {
    fn press(&mut self, action: &Action, line: &mut Line, turn: &mut Turn) -> Result<(), Problem> {
        if let (Verb::AckTwice, None, Some(last)) = (action.action, &action.job, &self.last_settled) {
            self.send_settlement(
                Settle { how: Settlement::Ack, multiple: false, repeated: true, ..last.clone() },
                line,
                turn,
            );
            return Ok(());
        }
        let chosen = self.choose(action, turn)?;
        let how = match action.action {
            Verb::Nack => Settlement::Nack { requeue: action.requeue.unwrap_or(true) },
            Verb::Reject => Settlement::Reject { requeue: action.requeue.unwrap_or(false) },
            _ => Settlement::Ack,
        };
        let multiple = action.multiple && matches!(action.action, Verb::Ack | Verb::Nack);
        let settle = Settle { multiple, ..chosen.settlement(how) };
        let is_chosen = |held: &Held| held.job() == chosen.job() && held.attempt == chosen.attempt;
        if action.action == Verb::Work {
            return self.work_by_hand(action, is_chosen, line, turn);
        }
        if action.action == Verb::AckOnAnotherChannel {
            self.send_settlement(Settle { on_another_channel: true, ..settle }, line, turn);
            return Ok(());
        }
        if !chosen.needs_ack && how != Settlement::Ack {
            return refuse(action, "cannot give it back: the broker has already forgotten it");
        }
        let earlier =
            |held: &Held| multiple && held.needs_ack && held.delivery.delivery_tag < settle.delivery_tag;
        while let Some(mut held) = self.take(turn, |held| is_chosen(held) || earlier(held)) {
            if how == Settlement::Ack {
                self.worked_total += work::finish(&self.settings, &mut self.forwards, &mut held, line, turn);
            }
            let is_dealt_with =
                !matches!(how, Settlement::Nack { requeue: true } | Settlement::Reject { requeue: true });
            if held.is_kept(KeepOffset::BeforeWork, &self.settings)
                || (is_dealt_with && held.is_kept(KeepOffset::AfterWork, &self.settings))
            {
                self.offsets.keep(&held, &line.name, turn);
            }
            turn.jobs.change_leg(&held.delivery.copy, -1, turn.effects);
        }
        if chosen.needs_ack {
            self.send_settlement(settle.clone(), line, turn);
        }
        if action.action == Verb::AckTwice {
            self.send_settlement(Settle { repeated: true, ..settle }, line, turn);
        }
        self.begin_next(line, turn);
        Ok(())
    }

    fn find(&self, action: &Action, turn: &Turn) -> Option<&Held> {
        let is_meant = |held: &&Held| match &action.job {
            None => action.action != Verb::Work || !held.worked,
            Some(id) => {
                let named = turn.jobs.get(held.job()).id == *id
                    || held.delivery.message.properties.message_id.as_ref() == Some(id)
                    || id.parse() == Ok(held.job().0);
                named && action.attempt.is_none_or(|attempt| attempt == held.attempt)
            }
        };
        self.held().find(is_meant)
    }

    fn choose(&self, action: &Action, turn: &Turn) -> Result<Held, Problem> {
        match (self.find(action, turn), &action.job) {
            (Some(held), _) => Ok(held.clone()),
            (None, Some(id)) => Err(Problem::new("job", format!("{} does not hold {id}", action.target))),
            (None, None) if action.action == Verb::Work => refuse(action, "holds no delivery to work on"),
            (None, None) => refuse(action, "holds no delivery"),
        }
    }

    /// Unlike Ack, this obeys the failure rules.
    fn work_by_hand(
        &mut self,
        action: &Action,
        is_chosen: impl Fn(&Held) -> bool + Copy,
        line: &mut Line,
        turn: &mut Turn,
    ) -> Result<(), Problem> {
        let held = self.kept.find_mut(is_chosen).or_else(|| self.inbox.find_mut(is_chosen));
        let Some(held) = held.filter(|held| !held.worked) else {
            return refuse(action, "has already done that work");
        };
        if !work::fails(&self.settings, &mut self.failing, held, line, turn) {
            self.worked_total += work::finish(&self.settings, &mut self.forwards, held, line, turn);
            if !held.needs_ack
                && let Some(held) = self.take(turn, is_chosen)
            {
                turn.jobs.change_leg(&held.delivery.copy, -1, turn.effects);
                self.begin_next(line, turn);
            }
        }
        Ok(())
    }

    fn take(&mut self, turn: &Turn, wanted: impl Fn(&Held) -> bool + Copy) -> Option<Held> {
        self.kept.remove(wanted).or_else(|| {
            if self.inbox.front().is_some_and(wanted) {
                self.end_task(turn.clock.now);
            }
            self.inbox.remove(wanted)
        })
    }
}
