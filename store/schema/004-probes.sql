-- A probe's defects, or the labels of labelled rows. The digest covers them and the run's cases.
CREATE TABLE answer_keys (
    run TEXT PRIMARY KEY,
    digest TEXT NOT NULL,
    answers TEXT NOT NULL
);
