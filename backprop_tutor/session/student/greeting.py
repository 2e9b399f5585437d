"""Two lines for a student who comes back."""

from backprop_tutor.session.student.answers import EXAM
from backprop_tutor.session.student.learner import Miss
from backprop_tutor.session.student.recorded_words import reworded
from backprop_tutor.session.student.study_plan import StudyPlan


def greeting(plan: StudyPlan, resumed: Miss | None) -> str:
    learner, topics = plan.learner, plan.course.topics
    latest = max(learner.topics, key=lambda topic: learner.topic(topic).last_asked, default="")
    if not (latest := resumed.topic if resumed else latest):
        return ""
    mastered = sum(learner.topic(topic).is_mastered for topic in topics)
    where = "You last sat an exam" if resumed and resumed.mode == EXAM else f"You were on {latest}"
    if resumed:
        left = (
            f"you {reworded(resumed.did, plan.course.notation)}"
            if resumed.did
            else resumed.skill or f"a miss in {latest}"
        )
        next_step = f"We start with what was left open: {left}."
    elif due := sum(map(plan.is_due, topics)):
        next_step = f"Due for review: {due} topic{'s' * (due > 1)}."
    else:
        next_step = "No review is due, so we go on."
    return f"Welcome back. {where}; {mastered} of {len(topics)} topics mastered.\n{next_step}"
